package cellib

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime/world"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

var lossType = types.NewObjectType("Loss")

// A loss is one way in which a call may destroy files.
type loss struct {
	*machine
	how, path string
	resolved  bool
	details   []string // with how and path, they name it among the event's facts
	see       func(*world.View, world.Rebuilt) (world.Loss, error)
}

func (l *loss) fetch() (world.Loss, error) {
	if !l.resolved {
		return world.Loss{}, errUnresolved
	}
	key := world.Key{"losses", strings.Join(append([]string{l.how, l.path}, l.details...), " ")}
	rebuilt := l.rebuilt()
	return seen(l.Scope, key, func(v *world.View) (world.Loss, error) {
		if !filepath.IsAbs(l.path) { // another system's drive, or a host of one letter
			return world.Loss{}, errUnresolved
		}
		return l.see(v, rebuilt)
	})
}

// rebuilt tests a path against the table for its standing, and those before it.
// A table that does not compile matches nothing.
func (m *machine) rebuilt() world.Rebuilt {
	if m.globs == nil {
		for _, table := range m.tables {
			m.globs = append(m.globs, sync.OnceValues(func() (*shell.Globs, error) { return shell.NewGlobs(texts(table)) }))
		}
	}
	home, root := m.home(), m.Project()
	return func(name string, standing world.Standing) bool {
		// As in a repository, the folders above a project say nothing of its files, even if one is called dist.
		if standing == world.Unversioned && shell.Within(name, root) && !shell.Within(home, root) {
			name = strings.TrimPrefix(strings.TrimPrefix(name, root), "/")
		}
		name = shell.Abbreviate(name, home)
		return slices.ContainsFunc(m.globs[:standing+1], func(compile func() (*shell.Globs, error)) bool {
			globs, err := compile()
			return err == nil && globs.Match(name)
		})
	}
}

func lossObjects() []Object {
	return []Object{{lossType, []Field{
		textField("how", "What is done to the path.", func(l *loss) string { return l.how }).oneOf("delete", "overwrite", "copy", "discard", "clean"),
		textField("path", "The path or glob as it is before the call; for git, the folder in which it runs.", func(l *loss) string { return l.path }),
		boolField("resolved", "Whether the call spells out what it means. If not, the rest is unknown.", func(l *loss) bool { return l.resolved }),
		fact("files", "The files that git could not bring back, and that no tool makes again.", StringsType, (*loss).fetch,
			func(l world.Loss) ref.Val { return Strings(l.Files) }),
		fact("bytes", "Their size.", types.IntType, (*loss).fetch, func(l world.Loss) ref.Val { return whole(l.Bytes) }),
		fact("more", "Whether there are too many to list.", types.BoolType, (*loss).fetch, func(l world.Loss) ref.Val { return truth(l.More) }),
	}}}
}

func (m *machine) threatened(t shell.Threat) *loss {
	l := &loss{machine: m, how: "overwrite", path: t.Path, resolved: !t.Unresolved}
	switch {
	case t.Deletes:
		l.how = "delete"
	case t.Source != "":
		l.how, l.details = "copy", []string{"from", t.Source}
	}
	if t.Unless != "" {
		l.details = append(l.details, "at", t.Unless)
	}
	l.see = func(v *world.View, rebuilt world.Rebuilt) (world.Loss, error) {
		switch kind, _ := v.Kind(t.Unless); {
		case kind == "folder":
			return world.Loss{}, nil
		case t.Deletes:
			return v.Deleted(t.Path, rebuilt)
		case t.Source != "":
			return v.CopiedOver(t.Source, t.Path, rebuilt)
		}
		return v.Overwritten(t.Path, rebuilt)
	}
	return l
}

func lossFunctions() []Function {
	onPath := func(name, doc string, deletes bool) Function {
		return question(name, doc, []*types.Type{worldType, types.StringType}, lossType, func(m *machine, args []ref.Val) any {
			path := m.absolute(String(args[0]))
			if path == "" {
				return m.threatened(shell.Threat{Path: String(args[0]), Deletes: deletes, Unresolved: true})
			}
			return m.threatened(shell.Threat{Path: path, Deletes: deletes})
		})
	}
	return []Function{
		onPath("deleting", "What is lost if a path or glob is deleted, with all that it holds.", true),
		onPath("overwriting", "What is lost if the file at a path is given other contents.", false),
		{
			Name: "losses", Doc: "What a command deletes or replaces whole, traced back through the script's earlier moves and links.",
			Method: true, Params: []*types.Type{worldType, commandType}, Result: types.NewListType(lossType),
			Call: func(args ...ref.Val) ref.Val {
				var losses []*loss
				for _, t := range args[1].Value().(command).Threats() {
					losses = append(losses, args[0].Value().(*machine).threatened(t))
				}
				return objects(lossType, losses)
			},
		},
		question("discarding", "What is lost if git puts back tracked files, given any revision and pathspecs. ':/' is all of them.",
			[]*types.Type{repositoryType, StringsType}, lossType, func(r *repository, args []ref.Val) any {
				operands := owned(args[0])
				return r.loses("discard", operands, func(v *world.View, _ world.Rebuilt) (world.Loss, error) { return v.Discarded(r.dir, operands) })
			}),
		question("cleaning", "What is lost to git clean, given its pathspecs and options, of which -x and -X count.",
			[]*types.Type{repositoryType, StringsType, StringsType}, lossType, func(r *repository, args []ref.Val) any {
				pathspecs, options := owned(args[0]), among(args[1], "-x", "-X")
				return r.loses("clean", slices.Concat(options, pathspecs), func(v *world.View, rebuilt world.Rebuilt) (world.Loss, error) {
					return v.Cleaned(r.dir, pathspecs, !slices.Contains(options, "-X"), len(options) > 0, rebuilt)
				})
			}),
	}
}

func (r *repository) loses(how string, details []string, see func(*world.View, world.Rebuilt) (world.Loss, error)) *loss {
	return &loss{r.machine, how, r.dir, r.dir != "", details, func(v *world.View, rebuilt world.Rebuilt) (world.Loss, error) {
		if kind, _ := v.Kind(r.dir); kind == "" {
			return world.Loss{}, errUnresolved
		}
		return see(v, rebuilt)
	}}
}
