package cellib

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/runtime/world"
)

var (
	findingType  = types.NewObjectType("Finding")
	findingsType = types.NewListType(findingType)
)

// A finding is what a search for secrets made of one file. It is the fact that is recorded, since a
// text is stored masked, and a second search of that would find nothing.
type finding struct {
	Path   string   `json:"path"`
	Kinds  []string `json:"kinds,omitempty"`
	Unread bool     `json:"unread,omitempty"`
}

func findingObject() Object {
	return Object{findingType, []Field{
		textField("path", "The file.", func(f *finding) string { return f.Path }),
		textsField("kinds", "The names of the secret forms that match in it.", func(f *finding) []string { return f.Kinds }),
		boolField("unread", "Whether it was too large to read.", func(f *finding) bool { return f.Unread }),
	}}
}

func findingList(all []*finding) ref.Val { return objects(findingType, all) }

// searcher returns what names the kinds of secret in a text. It reads nothing of the event, which it may outlive.
func (m *machine) searcher() (func(text string) []string, error) {
	standIn, err := pattern.Compile(m.standIns)
	masker := m.Secrets
	return func(text string) []string { return masker.Kinds(text, standIn.MatchString) }, err
}

// search returns a finding for each change that is not empty. The changes are those supplied, or else those seen.
func (m *machine) search(key world.Key, supplied func(*world.Facts) ([]world.Change, error), see func(*world.View) ([]world.Change, error)) ([]*finding, error) {
	if m.Blind || m.Secrets == nil {
		return nil, errBlind
	}
	return world.Fact(m.Facts, key, func() ([]*finding, error) {
		kinds, err := m.searcher()
		if err != nil {
			return nil, err
		}
		findings := func(changes []world.Change, err error) ([]*finding, error) {
			all := []*finding{}
			for _, c := range changes {
				if c.Added != "" || c.Unread {
					all = append(all, &finding{c.Path, kinds(c.Added), c.Unread})
				}
			}
			return all, err
		}
		if changes, err := supplied(&world.Facts{Supplied: m.Facts.Supplied}); !unknown(err) {
			return findings(changes, err)
		}
		return look(m.Scope, func(v *world.View) ([]*finding, error) { return findings(see(v)) })
	})
}

func unsupplied[T any]() (none T, _ error) { return none, world.ErrUnknown }

func carriedFindings(q *query[[]world.Change]) ([]*finding, error) {
	if q.dir == "" {
		return nil, errUnresolved
	}
	return q.search(q.key(append([]string{"findings"}, q.words...)),
		func(f *world.Facts) ([]world.Change, error) {
			return world.Fact(f, q.key(q.words), unsupplied[[]world.Change])
		}, q.look)
}

func (f *file) findings() ([]*finding, error) {
	if f.path == "" {
		return nil, errUnresolved
	}
	path := f.path
	return f.search(world.Key{"files", path, "findings"},
		func(facts *world.Facts) ([]world.Change, error) {
			text, err := world.Fact(facts, world.Key{"files", path, "text"}, unsupplied[string])
			return []world.Change{{Path: path, Added: text}}, err
		},
		func(v *world.View) ([]world.Change, error) { return v.Contents(path) })
}

func secretsFunction() Function {
	return Function{
		Name: "secrets", Doc: "The names of the secret forms that match in some texts.", Method: true,
		Params: []*types.Type{worldType, StringsType}, Result: StringsType,
		Call: func(args ...ref.Val) ref.Val {
			m := args[0].Value().(*machine)
			if m.Secrets == nil || !slices.ContainsFunc(texts(args[1]), func(text string) bool { return text != "" }) {
				return Empty
			}
			kinds, err := m.searcher()
			if err != nil {
				return types.NewErr("stand-in-secrets: %v", err)
			}
			return Strings(kinds(strings.Join(texts(args[1]), "\n")))
		},
	}
}
