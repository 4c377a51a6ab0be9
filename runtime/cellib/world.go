package cellib

import (
	"os/user"
	"path/filepath"
	"slices"
	"time"
	_ "time/tzdata" // a policy names its zone, which not every machine has

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/world"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

var (
	worldType = types.NewObjectType("World")
	fileType  = types.NewObjectType("File")
)

// A machine is what CEL calls world.
type machine struct {
	*Scope
	tables   []ref.Val // of globs for what tools make again, by [world.Standing]
	standIns string    // a pattern for what only looks like a secret
	globs    []func() (*shell.Globs, error)
}

func worldInputs() []Input {
	return []Input{
		commandsInput(),
		{
			Name: "world", Doc: "Facts about the machine. Each is fetched when it is read, and may be unknown.",
			Type: worldType, When: Always, Outside: true, Needs: []string{"rebuilt_paths", "disposable_paths", "output_paths", "stand_in_secrets"},
			Get: func(s *Scope, tables []ref.Val) ref.Val {
				return &object{worldType, &machine{Scope: s, tables: slices.Clone(tables[:3]), standIns: String(tables[3])}}
			},
		},
		{
			Name: "world.reads", Doc: "call.reads, and where the links among them are known to lead.",
			Type: StringsType, When: WithCall, Elementwise: true, Needs: []string{"call.reads"},
			Get: func(s *Scope, needs []ref.Val) ref.Val { return s.followed("reads", needs[0], Empty) },
		},
		{
			Name: "world.writes", Doc: "call.writes, and where the links among them are known to lead, unless they are only deleted.",
			Type: StringsType, When: WithCall, Elementwise: true, Needs: []string{"call.writes", "call.deletes"},
			Get: func(s *Scope, needs []ref.Val) ref.Val { return s.followed("writes", needs[0], needs[1]) },
		},
	}
}

// followed adds to a list of paths where they lead. Most lead nowhere else, which is not worth recording.
func (s *Scope) followed(name string, list, except ref.Val) ref.Val {
	paths := texts(list)
	if len(paths) == 0 || s.Client == nil && s.Event.World == nil {
		return list
	}
	links, err := world.Fact(s.Facts, world.Key{"links", name}, func() (map[string]string, error) {
		kept := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return slices.Contains(texts(except), p) })
		folders := []string{s.Project(), s.home()}
		links, err := look(s, func(v *world.View) (map[string]string, error) { return v.Links(kept, folders), nil })
		if links == nil && err == nil {
			err = world.ErrUnknown
		}
		return links, err
	})
	if unknown(err) {
		return list
	} else if err != nil {
		return types.NewErr("%v", err)
	}
	all := slices.Clone(paths)
	for _, p := range paths {
		if target, ok := links[p]; ok {
			all = append(all, target)
		}
	}
	return Strings(all)
}

func worldObjects() []Object {
	fields := []Field{
		fact("root", "The repository that holds the project, or else the project's folder; with links followed.", types.StringType, (*machine).repositoryRoot, text),
		fact("kube_context", "The current context of kubectl, or ''.", types.StringType, (*machine).kubeContext, text),
		fact("now", "The time of the event.", types.TimestampType, (*machine).now, func(t time.Time) ref.Val { return types.Timestamp{Time: t} }),
		told("user", "The name of the user's account.", types.StringType, text, func(*machine, *wire.Client) (string, error) {
			account, err := user.Current()
			if err != nil {
				return "", world.ErrUnknown
			}
			return account.Username, nil
		}),
		told("host", "The agent, such as 'claude-code'.", types.StringType, text, func(_ *machine, c *wire.Client) (string, error) {
			if c.Host == "" {
				return "", world.ErrUnknown
			}
			return c.Host, nil
		}),
		told("ci", "Whether the agent runs in a CI job.", types.BoolType, truth, func(_ *machine, c *wire.Client) (bool, error) { return c.InCI(), nil }),
		told("attended", "Whether somebody can be asked: not in CI, nor under the profile unattended.", types.BoolType, truth,
			func(m *machine, c *wire.Client) (bool, error) { return !c.InCI() && m.Profile != "unattended", nil }),
	}
	for _, f := range repositoryFields() {
		get, known := f.Get, f.Known
		f.Get = func(m any) ref.Val { return get(m.(*machine).in("")) }
		f.Known = func(m any) bool { return known(m.(*machine).in("")) }
		fields = append(fields, f)
	}
	return slices.Concat([]Object{{worldType, fields}, {fileType, fileFields()}, findingObject()}, repositoryObjects(), lossObjects())
}

// told is a fact that the client tells of itself.
func told[T any](name, doc string, typ *types.Type, wrap func(T) ref.Val, get func(*machine, *wire.Client) (T, error)) Field {
	return fact(name, doc, typ, func(m *machine) (T, error) {
		return world.Fact(m.Facts, world.Key{name}, func() (none T, _ error) {
			if err := m.reachDisk(); err != nil {
				return none, err
			}
			return get(m, m.Client)
		})
	}, wrap)
}

func (m *machine) now() (time.Time, error) {
	return world.Fact(m.Facts, world.Key{"now"}, func() (time.Time, error) {
		if !m.Event.Time.IsZero() {
			return m.Event.Time, nil
		}
		return time.Now(), m.reachDisk()
	})
}

func (m *machine) repositoryRoot() (string, error) {
	dir := m.Project()
	return seen(m.Scope, world.Key{"root"}, func(v *world.View) (string, error) {
		if root, err := v.Root(dir); root != "" || err != nil {
			return root, err
		}
		return v.Leads(dir)
	})
}

func (m *machine) kubeContext() (string, error) {
	files := []string{"~/.kube/config"}
	if client := m.Client; client != nil && client.Kubeconfig != "" {
		files = slices.DeleteFunc(filepath.SplitList(client.Kubeconfig), func(file string) bool { return file == "" })
	}
	for i, file := range files {
		files[i] = m.absolute(file)
	}
	return seen(m.Scope, world.Key{"kube_context"}, func(v *world.View) (string, error) {
		if slices.Contains(files, "") {
			return "", errUnresolved
		}
		return v.KubeContext(files)
	})
}

// A file is a path that can be asked about.
type file struct {
	*machine
	path string
}

func fileFields() []Field {
	return []Field{
		textField("path", "Its absolute path, or '' if that could not be resolved.", func(f *file) string { return f.path }),
		fileFact("exists", "Whether it leads to anything.", types.BoolType, truth, func(v *world.View, path string) (bool, error) {
			kind, err := v.Kind(path)
			return kind != "", err
		}),
		fileFact("kind", "What it leads to: 'file', 'folder', 'other', or '' for nothing.", types.StringType, text, (*world.View).Kind),
		fileFact("leads", "Its path with every link followed.", types.StringType, text, (*world.View).Leads),
		fileFact("committed", "Whether it is a file that is in the latest commit, unchanged.", types.BoolType, truth, (*world.View).Committed),
		fileFact("only_copy", "Whether it is, or holds, anything that git could not bring back.", types.BoolType, truth, (*world.View).OnlyCopy),
		fileFact("text", "Its contents. It is an error if it is no regular file, or is over 1 MiB.", types.StringType, text, (*world.View).Text),
		fact("findings", "The secrets in each file that it is, holds or matches.", findingsType, (*file).findings, findingList),
	}
}

func fileFact[T any](name, doc string, typ *types.Type, wrap func(T) ref.Val, see func(*world.View, string) (T, error)) Field {
	return fact(name, doc, typ, func(f *file) (none T, _ error) {
		if f.path == "" {
			return none, errUnresolved
		} else if f.Blind && name == "text" {
			return none, errBlind
		}
		return seen(f.Scope, world.Key{"files", f.path, name}, func(v *world.View) (T, error) {
			if standsIn(v, f.path) {
				return none, errUnresolved
			}
			return see(v, f.path)
		})
	}, wrap)
}

// question is a method of world, or of what it leads to. It only names what can then be fetched.
func question[O any](name, doc string, params []*types.Type, result *types.Type, ask func(O, []ref.Val) any) Function {
	return Function{Name: name, Doc: doc, Method: true, Params: params, Result: result, Call: func(args ...ref.Val) ref.Val {
		return &object{result, ask(args[0].Value().(O), args[1:])}
	}}
}

func worldFunctions() []Function {
	return slices.Concat(repositoryFunctions(), lossFunctions(), []Function{
		secretsFunction(),
		question("file", "Whatever is at a path.", []*types.Type{worldType, types.StringType}, fileType,
			func(m *machine, args []ref.Val) any { return &file{m, m.absolute(String(args[0]))} }),
	})
}
