package cellib

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime/world"
)

var (
	repositoryType = types.NewObjectType("Repository")
	commitsType    = types.NewObjectType("Commits")
	carriedType    = types.NewObjectType("Carried")
	changeType     = types.NewObjectType("Change")
)

// A repository is whichever one git would use in a folder.
type repository struct {
	*machine
	dir string // "" if it could not be resolved
}

// in returns the repository of a folder, or for "" that of the call.
func (m *machine) in(dir string) *repository {
	if dir == "" {
		dir = "."
	}
	return &repository{m, m.absolute(dir)}
}

// A query is a question for git, not yet put.
type query[T any] struct {
	*repository
	words []string // name it among the event's facts
	see   func(v *world.View, dir string) (T, error)
}

func (q *query[T]) answer() (none T, _ error) {
	if q.dir == "" {
		return none, errUnresolved
	}
	return seen(q.Scope, q.key(q.words), q.look)
}

func (r *repository) key(words []string) world.Key {
	if r.dir == r.cwd() {
		return world.Key{strings.Join(words, " ")}
	}
	return world.Key{"repositories", r.dir, strings.Join(words, " ")}
}

func (q *query[T]) look(v *world.View) (none T, _ error) {
	if standsIn(v, q.dir) {
		return none, errUnresolved
	}
	return q.see(v, q.dir)
}

func repositoryFact[T any](name, doc string, typ *types.Type, wrap func(T) ref.Val, see func(*world.View, string) (T, error)) Field {
	return fact(name, doc, typ, func(r *repository) (T, error) { return (&query[T]{r, []string{name}, see}).answer() }, wrap)
}

func repositoryFields() []Field {
	return []Field{
		repositoryFact("branch", "The branch that is checked out, or ''.", types.StringType, text, (*world.View).Branch),
		repositoryFact("upstream", "The remote's name for the branch that it follows, or ''.", types.StringType, text, (*world.View).Upstream),
		repositoryFact("default_branch", "The remote's HEAD, or else main, master or trunk if one exists, or ''.", types.StringType, text, (*world.View).DefaultBranch),
		repositoryFact("remotes", "The URLs of the remotes, without credentials.", StringsType, Strings, (*world.View).Remotes),
	}
}

func repositoryObjects() []Object {
	changes := func(all []world.Change) ref.Val {
		items := make([]*world.Change, len(all))
		for i := range all {
			items[i] = &all[i]
		}
		return objects(changeType, items)
	}
	carried := func(q *query[[]world.Change]) ([]world.Change, error) {
		if q.Blind {
			return nil, errBlind
		}
		return q.answer()
	}
	return []Object{
		{repositoryType, repositoryFields()},
		{commitsType, []Field{fact("count", "How many there are.", types.IntType, (*query[int]).answer, whole)}},
		{carriedType, []Field{
			fact("changes", "Each version of each file.", types.NewListType(changeType), carried, changes),
			fact("findings", "The secrets in each of those.", findingsType, carriedFindings, findingList),
		}},
		{changeType, []Field{
			textField("path", "The file.", func(c *world.Change) string { return c.Path }),
			textField("added", "The lines that its earlier version lacks.", func(c *world.Change) string { return c.Added }),
			boolField("unread", "Whether it was too large to read.", func(c *world.Change) bool { return c.Unread }),
		}},
	}
}

func repositoryFunctions() []Function {
	type carried = query[[]world.Change]
	return []Function{
		question("repository", "The repository that git would use in a folder.", []*types.Type{worldType, types.StringType}, repositoryType,
			func(m *machine, args []ref.Val) any { return m.in(String(args[0])) }),
		question("stranded", "The commits that only some branches hold: no other branch or tag, and none of the further revisions.", []*types.Type{repositoryType, StringsType, StringsType}, commitsType,
			func(r *repository, args []ref.Val) any {
				branches, kept := owned(args[0]), owned(args[1])
				words := append([]string{"stranded"}, branches...)
				for _, revision := range kept {
					words = append(words, "^"+revision)
				}
				return &query[int]{r, words, func(v *world.View, dir string) (int, error) { return v.Stranded(dir, branches, kept) }}
			}),
		question("unmerged", "The commits of one revision that another lacks.", []*types.Type{repositoryType, types.StringType, types.StringType}, commitsType,
			func(r *repository, args []ref.Val) any {
				revision, into := String(args[0]), String(args[1])
				return &query[int]{r, []string{"unmerged", revision, into}, func(v *world.View, dir string) (int, error) { return v.Unmerged(dir, revision, into) }}
			}),
		question("staged", "What a commit would carry as the index stands.", []*types.Type{repositoryType}, carriedType,
			func(r *repository, _ []ref.Val) any { return &carried{r, []string{"staged"}, (*world.View).Staged} }),
		question("unstaged", "What git add would bring, given its pathspecs and options: -u leaves out new files, and -f takes ignored ones.",
			[]*types.Type{repositoryType, StringsType, StringsType}, carriedType, func(r *repository, args []ref.Val) any {
				pathspecs, options := owned(args[0]), among(args[1], "-u", "-f")
				return &carried{r, slices.Concat([]string{"unstaged"}, options, pathspecs), func(v *world.View, dir string) ([]world.Change, error) {
					return v.Unstaged(dir, pathspecs, !slices.Contains(options, "-u"), slices.Contains(options, "-f"))
				}}
			}),
		question("unpushed", "What pushing some revisions would carry that no remote has.", []*types.Type{repositoryType, StringsType}, carriedType,
			func(r *repository, args []ref.Val) any {
				revisions := owned(args[0])
				return &carried{r, append([]string{"unpushed"}, revisions...),
					func(v *world.View, dir string) ([]world.Change, error) { return v.Unpushed(dir, revisions) }}
			}),
	}
}

// owned copies a list for a look, which may outlive the event.
func owned(list ref.Val) []string { return slices.Clone(texts(list)) }

// among returns those of some options that a list has.
func among(list ref.Val, options ...string) []string {
	return slices.DeleteFunc(options, func(option string) bool { return !slices.Contains(texts(list), option) })
}
