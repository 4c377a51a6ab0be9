package celgraph

import (
	"runtime"
	"sync"

	"github.com/google/cel-go/common/ast"

	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A Cache keeps parsed and checked CEL, and compiled tables, from one compilation to the next, so that a save pays
// only for what it changed. Its zero value is empty.
type Cache struct {
	parsed  generations[func() *syntax]
	checked generations[*ast.AST]
	tables  generations[cellib.Prepared]
}

// Begin starts a compilation of the given expressions. It takes one core, so the others parse them ahead of it.
// What the last two compilations did not use is dropped.
func (c *Cache) Begin(expressions []string) {
	c.parsed.age()
	c.checked.age()
	c.tables.age()
	ahead := make(chan func() *syntax, len(expressions))
	for _, text := range expressions {
		ahead <- c.parser(text)
	}
	close(ahead)
	for range runtime.GOMAXPROCS(0) - 1 {
		go func() {
			for parse := range ahead {
				parse()
			}
		}()
	}
}

// parser returns a function that parses text for whoever asks first.
func (c *Cache) parser(text string) func() *syntax {
	once, ok := c.parsed.get(text)
	if !ok {
		once = sync.OnceValue(func() *syntax { return parse(text, nil) })
		c.parsed.put(text, once)
	}
	return once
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
