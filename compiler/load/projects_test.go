package load

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// governed is an engine over an empty user folder, and how many projects it has compiled.
type governed struct {
	*engine.Engine
	*Stack
	compiled atomic.Int32
}

func govern(t testing.TB) *governed {
	g := &governed{Stack: New(t.TempDir(), t.TempDir())}
	g.Managed.Dir, g.Compiled = t.TempDir(), func(*Project) { g.compiled.Add(1) }
	g.after = func(time.Duration) <-chan time.Time { return nil } // however slow the machine is
	p, _ := g.LoadNow()
	g.Engine = engine.New(p, engine.Options{Projects: g.PolicyAt, Repeatable: true})
	return g
}

func (g *governed) call(root, tool string) wire.Reply {
	reply, _ := g.Handle(&wire.Event{Type: wire.Call, Session: root, Cwd: root, Tool: tool}) // a call always gets a reply
	return reply
}

// repository makes one, with a project folder unless source is empty.
func repository(t testing.TB, source string) string {
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, ".git"), 0o700))
	if source != "" {
		require.NoError(t, os.Mkdir(filepath.Join(root, ProjectFolder), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, ProjectFolder, "a.bdsl"), []byte(source), 0o600))
	}
	return root
}

func (g *governed) trust(t testing.TB, root string) {
	dir := filepath.Join(root, ProjectFolder)
	sources, err := compiler.ReadProject(dir)
	require.NoError(t, err)
	require.NoError(t, g.trusted.Add(dir, sources.Files))
}

func blocking(tool string) string {
	return fmt.Sprintf("(rule no :then block :when `call.tool == '%s'`)", tool)
}

func TestEachProjectIsCompiledOnceAndFewAreKept(t *testing.T) {
	t.Parallel()
	const projects = 3
	g := govern(t)
	var group errgroup.Group
	for i := range projects {
		root := repository(t, blocking(fmt.Sprint("tool", i)))
		for j := range 4 * projects {
			group.Go(func() error {
				assert.Equal(t, i == j%projects, g.call(root, fmt.Sprint("tool", j%projects)).Action == wire.Block)
				return nil
			})
		}
	}
	require.NoError(t, group.Wait())
	g.call(repository(t, ""), "tool0")
	g.LoadNow() // which finds nothing new
	for _, project := range g.Projects() {
		g.call(filepath.Dir(project.Dir), "tool0")
	}
	assert.EqualValues(t, projects, g.compiled.Load())

	for i := range engine.MaxProjects {
		g.projects.get(fmt.Sprint("/elsewhere/", i), time.Now())
	}
	assert.Len(t, g.projects.byDir, engine.MaxProjects)
	assert.Empty(t, g.Projects(), "those that were used longest ago are dropped")
}

func TestProjectsShareEvidence(t *testing.T) {
	t.Parallel()
	g := govern(t)
	trusted, untrusted := repository(t, "(define harm-cost 2)"), repository(t, blocking("x"))
	g.trust(t, trusted)
	before := g.call(trusted, "paint").Beliefs["wanted"]
	g.call(untrusted, "paint")
	for _, event := range []*wire.Event{{Type: wire.Call, Tool: "paint"}, {Type: wire.Answer, Approve: new(false), Belief: "wanted"}} {
		event.Session, event.ID = "elsewhere", "1"
		_, err := g.Handle(event)
		require.NoError(t, err)
	}
	after := g.call(trusted, "paint").Beliefs["wanted"]
	assert.Less(t, after, before)
	assert.InDelta(t, after, g.call(untrusted, "paint").Beliefs["wanted"], 1e-9)
}

func TestOnlyATrustedProjectCallsAClassifier(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer server.Close()
	source := fmt.Sprintf(`(classifier spy :api openai :url %q :model "m" :informs unsafe) (judge odd :by spy :asks "Odd?")`, server.URL) +
		"(feature paints (cases (yes `call.tool == 'paint'`) (no else))) (prior unsafe (paints yes) :at-least 0.02 :stakes 20)" + blocking("x")
	g, untrusted, trusted := govern(t), repository(t, source), repository(t, source)
	assert.Equal(t, wire.Proceed, g.call(untrusted, "paint").Action)
	assert.Equal(t, wire.Block, g.call(untrusted, "x").Action)
	assert.Zero(t, calls.Load())
	g.trust(t, trusted)
	reply := g.call(trusted, "paint")
	assert.NotZero(t, calls.Load(), reply.Reason)
}

func TestAnUntrustedProjectGetsAsksUntilItIsCompiled(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that compiling cannot end while this thread waits for a core
	g := govern(t)
	now := make(chan time.Time)
	close(now)
	g.after = func(time.Duration) <-chan time.Time { return now }
	source := "(rule no-paint :then block :when `call.tool == 'paint'`)"
	for i := range 300 {
		source += fmt.Sprintf("(rule r%d :then ask :when `call.tool == 'tool%[1]d'`)", i)
	}
	root := repository(t, source)

	first := g.call(root, "paint")
	assert.Equal(t, wire.Ask, first.Action)
	assert.Contains(t, first.Reason, "still being compiled")
	assert.Equal(t, wire.Proceed, g.call(repository(t, ""), "paint").Action)
	assert.Eventually(t, func() bool { return g.call(root, "paint").Action == wire.Block }, time.Minute, freshFor)
}

func TestAnUntrustedProjectFailsAtItsDeadline(t *testing.T) {
	g := govern(t)
	sources, err := g.Sources(filepath.Join(repository(t, "(rule a :then ask :when true) (rule b :then ask :when true)"), ProjectFolder), policy.Project)
	require.NoError(t, err)
	_, problems := compiler.Compile(sources, compiler.Options{Deadline: time.Unix(1, 0)})
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Message, "takes too long")
}

// BenchmarkProjects times a call by where it is made, and reports the memory that a project takes.
func BenchmarkProjects(b *testing.B) {
	for _, kind := range []string{"unaware", "no-folder", "untrusted", "trusted"} {
		b.Run(kind, func(b *testing.B) {
			g, source := govern(b), blocking("x")
			if kind == "unaware" {
				g.Engine = engine.New(g.Policy(), engine.Options{Repeatable: true})
			}
			if kind == "unaware" || kind == "no-folder" {
				source = ""
			}
			const projects = 8
			var root string
			before := liveHeap()
			for range projects {
				if root = repository(b, source); kind == "trusted" {
					g.trust(b, root)
				}
				g.call(root, "paint")
			}
			grown := liveHeap() - before
			b.ReportAllocs()
			for b.Loop() {
				g.call(root, "paint")
			}
			b.ReportMetric(grown/projects/(1<<20), "MiB/project")
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func TestAFaultInAProjectDoesNotPassOverTheManagedRules(t *testing.T) {
	t.Parallel()
	g := govern(t)
	p, _ := g.Load(Reading{Files: Files{"a.bdsl": []byte(blocking("Bash"))}}, Reading{})
	g.Engine = engine.New(p, engine.Options{Projects: g.PolicyAt, Repeatable: true})
	const mistyped = "(call.commands + dyn([1])).matching(['ls'])"
	for _, rule := range []string{":when `" + mistyped + ".any()`", ":when true :reason `" + mistyped + "[0].line`"} {
		root := repository(t, "(rule odd :then ask "+rule+")")
		require.Empty(t, g.ProjectAt(engine.Whereabouts{Cwd: root}).Error)
		reply, err := g.Handle(&wire.Event{Type: wire.Call, Session: root, Cwd: root, Tool: "Bash", Input: map[string]any{"command": "ls"}})
		require.NoError(t, err)
		assert.Equal(t, wire.Block, reply.Action, rule)
		assert.NotNil(t, reply.Managed, rule)
	}
}
