package world

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Change is what a commit or a push would carry of one file.
type Change struct {
	Path   string `json:"path"`
	Added  string `json:"added,omitempty"`  // the lines that its earlier version lacks
	Unread bool   `json:"unread,omitempty"` // it is over [MaxText], or past the limit for all of them
}

// maxCarried is how many bytes are read for one list of changes.
const maxCarried = 16 << 20

// A version is a file's blob and the one that it follows. With no blob, it is the file on disk.
type version struct{ path, blob, earlier string }

// Staged returns what a commit in dir would carry as the index stands.
func (v *View) Staged(dir string) ([]Change, error) {
	return about(v, dir, func(r *repository) ([]Change, error) {
		base, err := r.commit("HEAD")
		if base == "" && err == nil {
			base, err = r.git(r.root, "", "hash-object", "-t", "tree", "--stdin")
		}
		if err != nil {
			return nil, err
		}
		return r.differences("", "diff-index", "--cached", strings.TrimSpace(base))
	})
}

// Unstaged returns what adding some pathspecs in dir, or with none everything, would bring to a commit.
// New files count if untracked, and those that git ignores if forced.
func (v *View) Unstaged(dir string, pathspecs []string, untracked, forced bool) ([]Change, error) {
	r, dir, err := v.workingIn(dir)
	if err != nil {
		return nil, err
	}
	if len(pathspecs) == 0 {
		dir = r.root
	}
	files, err := r.changed(dir, []string{"HEAD"}, pathspecs)
	if untracked && err == nil {
		var options, more []string
		if !forced {
			options = []string{"--exclude-standard"}
		}
		more, err = r.untracked(dir, options, pathspecs)
		files = append(files, more...)
	}
	if err != nil || len(files) == 0 {
		return nil, err
	}
	slices.Sort(files)
	committed := r.tree(files)
	var versions []version
	for _, name := range slices.Compact(files) {
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && v.repository(path.Dir(name)) == r && !committed.holds(name, info) {
			versions = append(versions, version{path: name, earlier: committed[name]})
		}
	}
	return r.read(versions)
}

// Unpushed returns what pushing some revisions from dir would carry: every version of a file in the commits
// that no remote has. "--branches" and "--tags" stand for all of those.
func (v *View) Unpushed(dir string, revisions []string) ([]Change, error) {
	return about(v, dir, func(r *repository) ([]Change, error) {
		options, names := []string{"rev-list", "--ignore-missing", "--not", "--remotes", "--not"}, []string{"--end-of-options"}
		for _, revision := range revisions {
			if revision == "--branches" || revision == "--tags" {
				options = append(options, revision)
			} else {
				names = append(names, revision)
			}
		}
		commits, err := r.git(r.root, "", slices.Concat(options, names, []string{"--"})...)
		if err != nil || commits == "" {
			return nil, err
		}
		return r.differences(commits, "diff-tree", "--stdin", "--no-commit-id", "--root", "-r", "-c")
	})
}

// differences reads the versions that one of git's diff commands lists.
func (r *repository) differences(input, command string, args ...string) ([]Change, error) {
	records, err := r.records(r.root, input, append([]string{command, "-z", "--raw", "--no-renames", "--ignore-submodules"}, args...)...)
	if err != nil {
		return nil, err
	}
	var versions []version
	for i := 0; i+1 < len(records); i += 2 {
		// The modes of each parent and of the result, then their blobs, then a status.
		fields := strings.Fields(records[i])
		if blob := fields[len(fields)-2]; strings.Trim(blob, "0") != "" {
			versions = append(versions, version{path.Join(r.root, records[i+1]), blob, fields[len(fields)/2]})
		}
	}
	return r.read(versions)
}

func (r *repository) read(versions []version) ([]Change, error) {
	var ids []string
	for _, v := range versions {
		ids = append(ids, v.blob, v.earlier)
	}
	blobs, err := r.blobs(slices.DeleteFunc(ids, func(id string) bool { return strings.Trim(id, "0") == "" }))
	if err != nil {
		return nil, err
	}
	var changes []Change
	room := maxCarried
	for _, v := range versions {
		text, read := blobs[v.blob]
		if v.blob == "" && room > 0 {
			text, err = r.Text(v.path)
			read, room = err == nil, room-len(text)
		}
		changes = append(changes, Change{Path: v.path, Added: added(blobs[v.earlier], text), Unread: !read})
	}
	return changes, nil
}

// blobs returns the contents of as many blobs as the limits allow, by id.
func (r *repository) blobs(ids []string) (map[string]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	sizes, err := r.git(r.root, strings.Join(ids, "\n")+"\n", "cat-file", "--batch-check")
	if err != nil {
		return nil, err
	}
	var wanted strings.Builder
	room := maxCarried
	for line := range strings.Lines(sizes) {
		if id, size, ok := blobHeader(line); ok && size <= min(MaxText, room) {
			fmt.Fprintln(&wanted, id)
			room -= size
		}
	}
	out, err := r.git(r.root, wanted.String(), "cat-file", "--batch")
	blobs := map[string]string{}
	for out != "" && err == nil {
		header, rest, _ := strings.Cut(out, "\n")
		id, size, ok := blobHeader(header)
		if !ok || size >= len(rest) {
			return nil, fmt.Errorf("git cat-file: unexpected %q", header)
		}
		blobs[id], out = rest[:size], rest[size+1:]
	}
	return blobs, err
}

func blobHeader(line string) (id string, size int, ok bool) {
	id, digits, ok := strings.Cut(strings.TrimSpace(line), " blob ")
	size, err := strconv.Atoi(digits)
	return id, size, ok && err == nil
}

func added(earlier, text string) string {
	had := map[string]bool{}
	for line := range strings.Lines(earlier) {
		had[strings.TrimRight(line, "\r\n")] = true
	}
	var lines strings.Builder
	for line := range strings.Lines(text) {
		if !had[strings.TrimRight(line, "\r\n")] {
			lines.WriteString(line)
		}
	}
	return lines.String()
}
