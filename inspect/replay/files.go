package replay

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Histories returns the folders in which this user's agents keep transcripts, of those that exist.
func Histories() []string {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	var found []string
	for _, host := range []struct{ setting, folder, transcripts string }{
		{"CLAUDE_CONFIG_DIR", ".claude", "projects"},
		{"PI_CODING_AGENT_DIR", ".pi/agent", "sessions"},
		{"OPENCLAW_STATE_DIR", ".openclaw", "agents"},
		{"CODEX_HOME", ".codex", "sessions"},
	} {
		dir := filepath.Join(cmp.Or(os.Getenv(host.setting), filepath.Join(home, host.folder)), host.transcripts)
		if _, err := os.Stat(dir); err == nil {
			found = append(found, dir)
		}
	}
	return found
}

// A file is one input.
type file struct {
	path  string
	size  int64
	stray bool // it was found in a folder, so it need not hold sessions
	err   error

	subagents []file // the transcripts that are part of this one's session
}

const standardInput = "-"

func (f file) name() string {
	if f.path == standardInput {
		return "<stdin>"
	}
	return f.path
}

// problem reports an error that concerns a whole file.
func (f file) problem(err error) *Problem {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return &Problem{File: f.name(), Err: err}
}

// Progress is told how many bytes there are to read, and then is written a copy of what is read.
type Progress interface {
	io.Writer
	ChangeMax64(total int64)
}

// Open returns the sessions in files and below folders; "-" is standard input. Progress may be nil.
func Open(paths []string, progress Progress) Source {
	return func(yield func(batch) bool) {
		files, meter := list(paths), io.Discard
		if progress != nil {
			var total int64
			for _, f := range files {
				total += f.size
			}
			progress.ChangeMax64(total)
			meter = progress
		}
		for _, f := range joinSubagents(files) {
			if !f.batches(meter, yield) {
				return
			}
		}
	}
}

func list(paths []string) []file {
	var files []file
	for _, path := range paths {
		if path == standardInput {
			files = append(files, file{path: path})
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil:
			files = append(files, file{path: path, err: err})
		case info.IsDir():
			files = append(files, below(path)...)
		default:
			files = append(files, file{path: path, size: info.Size()})
		}
	}
	return files
}

func below(dir string) []file {
	var files []file
	// The separator makes the walk enter a folder that is itself a link.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		name := strings.TrimSuffix(strings.ToLower(path), ".gz")
		if err != nil {
			files = append(files, file{path: path, err: err})
		} else if strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".sqlite") {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, file{path: path, size: info.Size(), stray: true})
			}
		}
		return nil
	})
	return files
}
