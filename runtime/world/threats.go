package world

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
)

// Deleted returns what is lost if all that a shell's pattern matches is deleted, with everything in it.
func (v *View) Deleted(pattern string, rebuilt Rebuilt) (Loss, error) {
	paths, err := v.matching(pattern, rebuilt, v.entry)
	if err != nil {
		return Loss{}, err
	}
	return v.survey(paths, rebuilt)
}

// OnlyCopy reports whether what a path leads to is, or holds, anything that git could not bring back.
func (v *View) OnlyCopy(name string) (bool, error) {
	name, err := v.Leads(name)
	if err != nil {
		return false, err
	}
	loss, err := v.survey([]string{name}, nil)
	return len(loss.Files) > 0, err
}

// Overwritten returns what is lost if the files that a pattern leads to are given other contents.
func (v *View) Overwritten(pattern string, rebuilt Rebuilt) (Loss, error) {
	paths, err := v.matching(pattern, rebuilt, v.Leads)
	if err != nil {
		return Loss{}, err
	}
	return v.survey(slices.DeleteFunc(paths, isFolder), rebuilt)
}

// matching returns the real paths that a pattern matches.
func (v *View) matching(pattern string, rebuilt Rebuilt, resolve func(string) (string, error)) ([]string, error) {
	paths, err := v.expand(pattern, func(dir string) bool {
		return path.Base(dir) == ".git" || rebuilt.accepts(v.repository(path.Dir(dir)), dir, Untracked)
	})
	for i := 0; i < len(paths) && err == nil; i++ {
		paths[i], err = resolve(paths[i])
	}
	return paths, err
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// CopiedOver returns what is lost if all that a pattern matches is copied or moved to target, or into it.
// Programs differ on whether a folder lands in an existing one or merges with it, and on whether
// a link is replaced or written through, so all of those count.
func (v *View) CopiedOver(pattern, target string, rebuilt Rebuilt) (Loss, error) {
	if !isFolder(target) {
		files, err := v.matching(target, rebuilt, v.Leads)
		links, unread := v.matching(target, rebuilt, v.entry)
		if err := cmp.Or(err, unread); err != nil {
			return Loss{}, err
		}
		return v.survey(slices.DeleteFunc(append(files, links...), isFolder), rebuilt)
	}
	sources, err := v.expand(pattern, func(string) bool { return false })
	var replaced []string
	var land func(source, on string)
	land = func(source, on string) {
		if _, missing := os.Lstat(on); missing != nil || err != nil {
			return
		}
		if !isFolder(on) {
			file, unled := v.Leads(on)
			link, unread := v.entry(on)
			replaced, err = append(replaced, file, link), cmp.Or(unled, unread)
			return
		}
		var entries []os.DirEntry
		entries, err = v.list(source)
		for _, entry := range entries {
			land(source+"/"+entry.Name(), on+"/"+entry.Name())
		}
	}
	for _, source := range sources {
		land(source, target+"/"+path.Base(source))
		if strings.HasSuffix(source, "/") {
			land(source, target)
		}
	}
	if err != nil {
		return Loss{}, err
	}
	return v.survey(replaced, rebuilt)
}

// Discarded returns what is lost if git, run in dir, puts back the tracked files that some pathspecs match.
// Any of them may instead be the revision that the files come from, as git allows.
func (v *View) Discarded(dir string, operands []string) (Loss, error) {
	r, dir, err := v.workingIn(dir)
	if err != nil {
		return Loss{}, err
	}
	var files, pathspecs []string
	revisions := []string{"HEAD"}
	for _, operand := range operands {
		name := path.Join(dir, operand)
		if path.IsAbs(operand) {
			name = operand
		}
		info, err := os.Lstat(name)
		if err == nil && !info.IsDir() { // the common case, which needs no index
			if name, err = v.entry(name); err != nil {
				return Loss{}, err
			}
			files = append(files, name)
		} else if operand == "HEAD" {
			continue
		} else if operand == "-" && r.isRevision(previousBranch) {
			revisions = append(revisions, previousBranch)
		} else if err == nil || !r.isRevision(operand) {
			pathspecs = append(pathspecs, operand)
		} else {
			revisions = append(revisions, operand)
		}
	}
	if len(pathspecs) > 0 {
		changed, err := r.changed(dir, revisions, pathspecs)
		if err != nil {
			return Loss{}, err
		}
		for _, name := range changed {
			files = append(files, r.inTheWayOf(name))
		}
	}
	return v.survey(files, nil)
}

// inTheWayOf returns what git removes to write a file: a file or link where one of its folders belongs, or else itself.
func (r *repository) inTheWayOf(name string) string {
	for dir := path.Dir(name); len(dir) > len(r.root); dir = path.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			name = dir
		}
	}
	return name
}

func (r *repository) isRevision(operand string) bool {
	id, _ := r.commit(operand)
	return id != ""
}

// changed returns the tracked paths that may differ from any of some revisions, those in submodules too.
func (r *repository) changed(dir string, revisions, pathspecs []string) ([]string, error) {
	if len(pathspecs) == 0 {
		dir = r.root
	}
	if err := r.disarm(); err != nil {
		return nil, err
	}
	format := "--cached"
	if kind, _ := r.Kind(path.Join(r.root, ".gitmodules")); kind != "" {
		format = "--stage" // it tells a submodule by its mode, and is far longer
	}
	indexed, err := r.records(dir, "", append([]string{"ls-files", "-z", "-v", format, "--full-name", "--"}, pathspecs...)...)
	if err != nil {
		return nil, err
	}
	unborn := !r.isRevision("HEAD")
	var files []string
	for _, record := range indexed {
		tag, about, name := record[0], "", record[len("H "):]
		if format == "--stage" {
			about, name, _ = strings.Cut(name, "\t")
		}
		if strings.HasPrefix(about, submoduleMode) {
			name = path.Join(r.root, name)
			if inner := r.repository(name); inner != r {
				more, err := inner.changed(name, []string{"HEAD"}, nil)
				if err != nil {
					return nil, err
				}
				files = append(files, more...)
			}
		} else if tag != 'H' || unborn { // git has been told not to look at it, or it is in conflict
			files = append(files, path.Join(r.root, name))
		}
	}
	for _, revision := range revisions {
		if unborn && revision == "HEAD" {
			continue
		}
		args := []string{"diff-index", "-z", "--name-only", "--ignore-submodules", "--end-of-options", revision, "--"}
		names, err := r.records(dir, "", append(args, pathspecs...)...)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			files = append(files, path.Join(r.root, name))
		}
	}
	return files, nil
}

const (
	submoduleMode  = "160000"
	previousBranch = "@{-1}"
)

// Cleaned returns what is lost if git, run in dir, deletes the files that some pathspecs match and that it does
// not track: those that it does not ignore, those that it does, or both.
func (v *View) Cleaned(dir string, pathspecs []string, unignored, ignored bool, rebuilt Rebuilt) (Loss, error) {
	r, dir, err := v.workingIn(dir)
	if err != nil {
		return Loss{}, err
	}
	options := []string{"--directory"}
	if !ignored {
		options = []string{"--exclude-standard"}
	} else if !unignored {
		options = []string{"--directory", "--exclude-standard", "--ignored"}
	}
	files, err := r.untracked(dir, options, pathspecs)
	if err != nil {
		return Loss{}, err
	}
	return v.survey(files, rebuilt)
}

func (r *repository) untracked(dir string, options, pathspecs []string) ([]string, error) {
	files, err := r.records(dir, "", slices.Concat([]string{"ls-files", "-z", "--others", "--full-name"}, options, []string{"--"}, pathspecs)...)
	for i, name := range files {
		files[i] = path.Join(r.root, name)
	}
	return files, err
}
