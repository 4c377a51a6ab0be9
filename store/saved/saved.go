// Package saved keeps the files that calls were about to destroy, and puts them back.
//
// They are in one SQLite database in the state folder, apart from the journal: any process may write it, and
// every commit is synced. A file is cut into chunks, each compressed and stored once under its hash. Files are read
// before the database is locked, so that a slow disk holds up nobody else.
package saved

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// A Store is the saved files of the state folder that it names. It holds nothing open.
type Store string

// A Set is the files that one call, or one undo, was about to destroy.
type Set struct {
	Name string `json:"name"`
	Origin
	Time  time.Time `json:"time"`
	Until time.Time `json:"until"`
	Files int       `json:"files"` // links count, and folders do not
	Bytes int64     `json:"bytes"`
}

// An Origin is what a set was saved from.
type Origin struct {
	Project string `json:"project"`
	Session string `json:"session,omitempty"`
	Call    string `json:"id,omitempty"`
	Undoing string `json:"undoing,omitempty"` // the set whose restoring overwrote these files
}

// An Entry is a file, link or folder as it was.
type Entry struct {
	Path string // absolute, and through no link
	Mode fs.FileMode
	Size int64
	// Above marks a folder that was not itself saved, and is there only to be made again if it is missing.
	Above bool

	content []byte // a link's target, or the hashes of a file's chunks
}

// ErrNoSet means that nothing was saved under a name, or that its time is over.
var ErrNoSet = errors.New("no such files are saved")

// A set's name cannot be taken for a call's number.
const namePrefix = "s"

func nameOf(id int64) string { return namePrefix + strconv.FormatInt(id, 10) }

// idOf returns 0, which no set has, for what is not a name.
func idOf(name string) int64 {
	digits, prefixed := strings.CutPrefix(name, namePrefix)
	if id, err := strconv.ParseInt(digits, 10, 64); prefixed && err == nil {
		return id
	}
	return 0
}
