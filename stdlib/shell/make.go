package shell

import (
	"path"
	"strings"

	"github.com/bdsl-lang/bdsl/stdlib/shell/internal/makefile"
)

// goals walks the recipes that c runs, if it is make. Every target is taken to be out of date.
func (w *walker) goals(c *Command, arguments []argument, in stream) {
	if !w.manual.traits[traitMakes].Match(c) || !w.onDisk(c, w.remote) {
		return
	}
	var names, goals []string
	settings := map[string]string{}
	for _, a := range arguments {
		if name, value, ok := strings.Cut(a.text, "="); a.role == roleMakefile {
			names = append(names, a.text)
		} else if a.role == roleGoal && ok {
			settings[strings.TrimRight(name, ":+?")] = strings.ReplaceAll(value, "$(…)", makefile.Unknown)
		} else if a.role == roleGoal {
			goals = append(goals, a.text)
		}
	}
	all := source{committed: true}
	m := makefile.New(c.Dir, goals, settings, makefile.Host{
		Spend: w.spend,
		Environment: func(name string) (string, bool) {
			v, ok := w.variables[name]
			return v.text, ok && !v.unknown
		},
		Read: func(name string) (string, bool) {
			s, ok := w.load(w.resolve(name, c.Dir))
			if name == "-" {
				s, ok = source{file: "/dev/stdin", text: in.text}, in.known
			}
			if ok && all.file == "" {
				all.file = s.file
			}
			all.committed = all.committed && (s.committed || !ok)
			return s.text, ok
		},
		Shell: func(script string) (string, bool) {
			out := w.recipe(c, all, script)
			return strings.Join(strings.Fields(out.text), " "), out.known
		},
	})
	for _, name := range names {
		m.Include(name)
	}
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if len(names) == 0 && all.file == "" {
			m.Include(path.Join(c.Dir, name))
		}
	}
	if err := m.Run(func(script string) { w.recipe(c, all, script) }); err != nil {
		w.problem(err.Error())
	}
}

func (w *walker) recipe(c *Command, s source, script string) stream {
	return w.inside(c, false, func() stream {
		w.positional, w.conditional = nil, false
		return w.within(s, script, func() stream { return w.script(script, stream{}) })
	})
}
