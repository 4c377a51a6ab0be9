package compiler

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/lang"
)

// exactFixes are the codes of the errors whose fix is no guess, as the nearest name to a misspelt one is.
var exactFixes = []string{Redefines, "private-name"}

// maxFixRounds bounds the errors that each hide the next.
const maxFixRounds = 20

// Fix mends the errors in the top layer of sources that have an exact fix, and returns the errors that it mended.
// The files that it changes are UTF-8, and keep their line ends.
func Fix(sources Sources, options Options) (_ Sources, mended lang.Diagnostics) {
	sources.Files = maps.Clone(sources.Files)
	lock, _ := sources.Lock() // Analyze reports one that cannot be read
	for range maxFixRounds {
		found, before := Analyze(sources, options).Diagnostics, len(mended)
		for _, name := range sources.names() {
			var text []byte
			var last *lang.Diagnostic
			for _, problem := range found {
				if lock.PackOf(name) != "" || problem.Warning || problem.Fix == "" || !slices.Contains(exactFixes, problem.Code) ||
					problem.File.Name != filepath.Join(sources.Dir, name) || last != nil && problem.Start < last.End {
					continue
				}
				done := 0
				if last != nil {
					done = last.End
				}
				text = append(append(text, problem.File.Text[done:problem.Start]...), problem.Fix...)
				last, mended = problem, append(mended, problem)
			}
			if last == nil {
				continue
			}
			if text = append(text, last.File.Text[last.End:]...); bytes.Contains(sources.Files[name], []byte("\r\n")) {
				text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
			}
			sources.Files[name] = text
		}
		if len(mended) == before {
			break
		}
	}
	return sources, mended
}
