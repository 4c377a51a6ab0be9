package compiler

import (
	"crypto/sha256"
	"io/fs"
	"slices"
	"sync"

	shipped "github.com/bdsl-lang/bdsl/bdsl"
	"github.com/bdsl-lang/bdsl/internal/parallel"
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
	var names []string
	// Embedded files cannot fail to be read. Of rules that are equally strict, the first in this order is named.
	_ = fs.WalkDir(shipped.Files, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			return nil
		}
		text, _ := fs.ReadFile(shipped.Files, name)
		s.sources.Files[name] = text
		_, _ = sum.Write(text)
		if isBDSL(name) {
			names = append(names, name)
		}
		return nil
	})
	for parsed := range parallel.Map(slices.Values(names), func(name string) parsedFile {
		file, problems := lang.Parse(ShippedPrefix+name, s.sources.Files[name])
		return parsedFile{file, problems}
	}) {
		s.parsed, s.problems = append(s.parsed, parsed.file), append(s.problems, parsed.problems...)
	}
	s.digest, s.public = sum.Sum(nil), publicNames(s.parsed)
	return s
})
