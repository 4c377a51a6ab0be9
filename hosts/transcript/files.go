package transcript

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/inspect/replay"
)

// A File is one input.
type File struct {
	Path  string
	Stray bool // it was found in a folder, so it need not hold sessions

	size    int64
	err     error
	formats *formats
	parts   []File // the transcripts that are part of this one's session
	host    string // whose parts they are
}

const standardInput = "-"

func (f File) name() string {
	if f.Path == standardInput {
		return "<stdin>"
	}
	return f.Path
}

// Problem reports an error that concerns a whole file.
func (f File) Problem(err error) *replay.Problem {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return &replay.Problem{File: f.name(), Err: err}
}

// Progress is told how many bytes there are to read, and then is written a copy of what is read.
type Progress interface {
	io.Writer
	ChangeMax64(total int64)
}

// Open returns the sessions in files and below folders, which may be in any of the hosts' formats.
// "-" is standard input. Progress may be nil.
func Open(hosts []Format, paths []string, progress Progress) replay.Source {
	known := combine(hosts)
	return func(yield func(replay.Batch) bool) {
		files, meter := list(paths), io.Discard
		for i := range files {
			files[i].formats = known
		}
		if progress != nil {
			var total int64
			for _, f := range files {
				total += f.size
			}
			progress.ChangeMax64(total)
			meter = progress
		}
		for _, f := range known.joinParts(files) {
			if !f.batches(meter, yield) {
				return
			}
		}
	}
}

func list(paths []string) []File {
	var files []File
	for _, path := range paths {
		if path == standardInput {
			files = append(files, File{Path: path})
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil:
			files = append(files, File{Path: path, err: err})
		case info.IsDir():
			files = append(files, below(path)...)
		default:
			files = append(files, File{Path: path, size: info.Size()})
		}
	}
	return files
}

func below(dir string) []File {
	var files []File
	// The separator makes the walk enter a folder that is itself a link.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		name := strings.TrimSuffix(strings.ToLower(path), ".gz")
		if err != nil {
			files = append(files, File{Path: path, err: err})
		} else if strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".sqlite") || strings.HasSuffix(name, ".db") {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, File{Path: path, size: info.Size(), Stray: true})
			}
		}
		return nil
	})
	return files
}
