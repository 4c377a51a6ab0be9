package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// A file is to have some text.
type file struct {
	path string
	text []byte
}

// vacant reports whether a file sets nothing, as one that Install made does once the adapter is out of it. A link is the user's.
func (f file) vacant() bool {
	_, notLink := os.Readlink(f.path)
	return notLink != nil && slices.Contains([]string{"", "{}", `{"version":1}`}, strings.Join(strings.Fields(string(f.text)), ""))
}

// ReadSettings returns a host's settings file. One that is missing or broken sets nothing.
func ReadSettings(path string) *jsonedit.Value {
	text, _ := os.ReadFile(path)
	document, err := jsonedit.Parse(text)
	if err != nil {
		return nil
	}
	return document.At()
}

// editFile returns the edited file, if the edit changes it. A missing file is an empty object.
func editFile(path string, edit func(*jsonedit.Document)) ([]file, error) {
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	document, err := jsonedit.Parse(text)
	before, _ := document.Bytes()
	if err == nil {
		edit(document)
		text, err = document.Bytes()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; nothing was changed", path, err)
	} else if bytes.Equal(text, before) {
		return nil, nil
	}
	return []file{{path, text}}, nil
}

func ifChanged(path string, text []byte) []file {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, text) {
		return nil
	}
	return []file{{path, text}}
}

func write(files []file, mode fs.FileMode) (written []string, err error) {
	for _, f := range files {
		if err := os.MkdirAll(filepath.Dir(f.path), mode); err != nil {
			return written, err
		}
		if err := atomicfile.Write(f.path, f.text, mode&^0o111); err != nil {
			return written, err
		}
		written = append(written, f.path)
	}
	return written, nil
}
