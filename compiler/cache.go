package compiler

import (
	"bytes"
	"sync"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
)

// A Cache lets a compilation reuse the work of the one before. Its zero value is empty.
// Compilations that share a cache take turns.
type Cache struct {
	mu     sync.Mutex
	cel    celgraph.Cache
	files  memo[parsedFile]
	counts memo[parsedCounts]

	managed keptBound

	secrets []secrets.Pattern
	masker  *secrets.Masker
}

type parsedFile struct {
	file     *lang.File
	problems lang.Diagnostics
}

// A memo holds what was made of each file, for as long as its text stays the same.
type memo[T any] struct {
	previous, current map[string]memoEntry[T]
}

type memoEntry[T any] struct {
	text []byte
	made T
}

func (m *memo[T]) begin() { m.previous, m.current = m.current, map[string]memoEntry[T]{} }

func (m *memo[T]) get(name string, text []byte, build func() T) T {
	entry, ok := m.previous[name]
	if !ok || !bytes.Equal(entry.text, text) {
		entry = memoEntry[T]{text, build()}
	}
	m.current[name] = entry
	return entry.made
}
