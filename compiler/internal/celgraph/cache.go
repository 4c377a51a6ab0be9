package celgraph

import (
	"runtime"
	"sync"

	"github.com/google/cel-go/common/ast"
	"golang.org/x/sync/errgroup"

	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A Cache keeps parsed and checked CEL, and compiled tables, from one compilation to the next, so that a save pays
// only for what it changed. Its zero value is empty.
type Cache struct {
	parsed  generations[*syntax]
	checked generations[*ast.AST]
	tables  generations[cellib.Prepared]
}

// Begin starts a compilation of the given expressions, and parses the new ones in parallel.
// What the last two compilations did not use is dropped.
func (c *Cache) Begin(expressions []string) {
	c.parsed.age()
	c.checked.age()
	c.tables.age()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, text := range expressions {
		if _, ok := c.parsed.get(text); !ok {
			group.Go(func() error { c.parse(text); return nil })
		}
	}
	_ = group.Wait()
}

func (c *Cache) parse(text string) *syntax {
	s, ok := c.parsed.get(text)
	if !ok {
		s = parse(text, nil)
		c.parsed.put(text, s)
	}
	return s
}

type generations[V any] struct {
	mu         sync.Mutex
	young, old map[string]V
}

func (g *generations[V]) age() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.old, g.young = g.young, make(map[string]V, len(g.young))
}

func (g *generations[V]) get(key string) (V, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	v, ok := g.young[key]
	if !ok {
		if v, ok = g.old[key]; ok {
			g.young[key] = v
		}
	}
	return v, ok
}

func (g *generations[V]) put(key string, v V) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.young[key] = v
}
