package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"
)

const (
	maxFolders = 1000 // any more are left to the poll
	maxLinks   = 40   // in a chain
)

// places are the folders to watch, by their real paths. Files are never watched: a save by rename would end the watch.
type places struct {
	watched map[string]fs.FileInfo
	inside  map[string]bool // folders of which every entry matters
	entries map[string]bool // single entries that matter: the folder itself, and what links lead to
}

// update finds the places that dir now depends on, and moves the watches there.
func (old places) update(events *fsnotify.Watcher, dir string) places {
	p := places{map[string]fs.FileInfo{}, map[string]bool{}, map[string]bool{}}
	if dir, err := filepath.Abs(dir); err == nil {
		p.followEntry(dir, maxLinks)
		p.walk(dir)
	}
	for path, info := range old.watched {
		if !os.SameFile(info, p.watched[path]) {
			_ = events.Remove(path) // it went with its folder, if that is gone
		}
	}
	for path := range p.watched {
		_ = events.Add(path) // what cannot be watched is left to the poll
	}
	return p
}

func (p places) walk(dir string) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || p.inside[dir] || len(p.inside) == maxFolders || !p.watch(dir) {
		return
	}
	p.inside[dir] = true
	entries, _ := os.ReadDir(dir) // Read reports the error
	for _, entry := range entries {
		path, isLink := filepath.Join(dir, entry.Name()), entry.Type()&fs.ModeSymlink != 0
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if isLink {
			p.followEntry(path, maxLinks)
		}
		if isLink || entry.IsDir() {
			p.walk(path)
		}
	}
}

// followEntry watches for path itself to be made, written or replaced, and likewise each link on the way to it.
func (p places) followEntry(path string, links int) {
	for last := true; filepath.Dir(path) != path; path = filepath.Dir(path) {
		parent, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			continue // it does not exist yet, so wait for its parent
		}
		entry := filepath.Join(parent, filepath.Base(path))
		target, err := os.Readlink(entry)
		if (last || err == nil) && !p.entries[entry] && p.watch(parent) {
			p.entries[entry] = true
			if err == nil && links > 0 {
				if !filepath.IsAbs(target) {
					target = filepath.Join(parent, target)
				}
				p.followEntry(target, links-1)
			}
		}
		last = false
	}
}

func (p places) watch(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return false
	}
	p.watched[dir] = info
	return true
}

func (p places) concern(event fsnotify.Event, matches func(string) bool) bool {
	path := filepath.Clean(event.Name)
	if p.entries[path] || p.watched[path] != nil {
		return true
	}
	// A new or missing entry of any name may be a folder. Writes to other files, such as a log, are noise.
	return p.inside[filepath.Dir(path)] && (!event.Has(fsnotify.Write) || matches(path))
}
