package compiler

import (
	"crypto/sha256"
	"io/fs"
	"sync"

	shipped "github.com/bdsl-lang/bdsl/bdsl"
	"github.com/bdsl-lang/bdsl/lang"
)

// ShippedPrefix starts the names of the shipped policy's files, as diagnostics give them.
const ShippedPrefix = "<shipped>/"

type shippedFiles struct {
	sources  Sources
	parsed   []*lang.File
	public   map[string]bool
	problems lang.Diagnostics
	digest   []byte
}

var shippedPolicy = sync.OnceValue(func() *shippedFiles {
	s := &shippedFiles{sources: Sources{Files: map[string][]byte{}}}
	sum := sha256.New()
	entries, _ := fs.ReadDir(shipped.Files, ".") // embedded files cannot fail to be read
	for _, entry := range entries {
		text, _ := fs.ReadFile(shipped.Files, entry.Name())
		s.sources.Files[entry.Name()] = text
		_, _ = sum.Write(text)
		if isBDSL(entry.Name()) {
			file, problems := lang.Parse(ShippedPrefix+entry.Name(), text)
			s.parsed, s.problems = append(s.parsed, file), append(s.problems, problems...)
		}
	}
	s.digest, s.public = sum.Sum(nil), publicNames(s.parsed)
	return s
})
