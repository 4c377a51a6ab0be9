package world

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // git names objects by it
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// A tree holds the object ids of some committed files and folders, by path.
type tree map[string]string

// More paths than this could overflow a command line, so their common folder is listed.
const maxNamed = 200

// After this many listings, as for a command that names many files, one of everything is cheaper than more.
const maxListings = 16

// tree returns what HEAD holds at and below some paths. It leaves the index alone, which in a large
// repository takes ten times as long to read. Where git fails, as before the first commit, nothing is committed.
func (r *repository) tree(files []string) tree {
	if r.listings++; r.listings == maxListings {
		r.head = r.listing([]string{r.root})
	}
	if r.head != nil {
		return r.head
	}
	if len(files) > maxNamed {
		files = []string{commonFolder(files)}
	}
	return r.listing(files)
}

func (r *repository) listing(files []string) tree {
	args := []string{"--literal-pathspecs", "ls-tree", "-r", "-t", "-z", "HEAD", "--"}
	for _, file := range files {
		name, _ := below(r.root, file)
		args = append(args, path.Clean(name))
	}
	records, _ := r.records(r.root, "", args...)
	t := make(tree, len(records))
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		t[path.Join(r.root, name)] = about[strings.LastIndexByte(about, ' ')+1:]
	}
	return t
}

func commonFolder(files []string) string {
	dir := files[0]
	for _, file := range files {
		for _, ok := below(dir, file); !ok; _, ok = below(dir, file) {
			dir = path.Dir(dir)
		}
	}
	return dir
}

// holds reports whether the file or link at a path is what was committed there, but for its line ends.
// One that a filter changes is not, since only running the filter could tell what comes back.
func (t tree) holds(name string, info fs.FileInfo) bool {
	id := t[name]
	if id == "" {
		return false
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(name)
		return err == nil && isBlob(id, strings.NewReader(target), int64(len(target)))
	}
	file, size, err := open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	if size > MaxText {
		return isBlob(id, file, size)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(file, text); err != nil {
		return false
	}
	if isBlob(id, bytes.NewReader(text), size) {
		return true
	}
	plain := bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return len(plain) < len(text) && bytes.IndexByte(text, 0) < 0 && isBlob(id, bytes.NewReader(plain), int64(len(plain)))
}

func isBlob(id string, contents io.Reader, size int64) bool {
	hash := sha1.New() //nolint:gosec // as above
	if len(id) == hex.EncodedLen(sha256.Size) {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", size)
	_, err := io.Copy(hash, contents)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == id
}

// Committed reports whether a path leads to a file that is in the latest commit, unchanged.
func (v *View) Committed(name string) (bool, error) {
	name, err := v.Leads(name)
	if err != nil {
		return false, err
	}
	info, err := os.Lstat(name)
	if absent(err) {
		return false, nil
	}
	r := v.repository(path.Dir(name))
	return err == nil && r != nil && info.Mode().IsRegular() && r.tree([]string{name}).holds(name, info), err
}
