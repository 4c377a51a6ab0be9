package ruling

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// anyProject is where the test of a ruling for everywhere is set, so that a later one for this project does not break it.
const anyProject = "/home/dev/app"

// example returns the call for a draft's test, and its likeness. It is the logged one in a new session, less the
// arguments and facts that make no difference, such as a file's contents.
func (j *job) example(d *draft) (wire.Event, engine.Likeness) {
	logged := j.record.Event
	call := wire.Event{Type: wire.Call, Session: "example", Tool: logged.Tool, Input: logged.Input, Cwd: logged.Cwd, Home: logged.Home}
	if j.Verb == Allow {
		call.World = maps.Clone(logged.World)
	}
	if project := j.project(); j.Everywhere && !j.holdsOthers(project) && !strings.Contains(literal(d.cited), project) {
		call = moved(call, project, anyProject)
	}
	liken := func() engine.Likeness {
		like, _ := j.before.engine.Rehearse().Liken(&call) // the test will fail too
		return like
	}
	like := liken()
	whole := gist(like)
	input, isObject := call.Input.(map[string]any)
	if input = maps.Clone(input); isObject {
		call.Input = input
	}
	for _, fields := range []map[string]any{input, call.World} {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			value := fields[key]
			delete(fields, key)
			if less := liken(); gist(less) == whole && stopsNoMore(less, like) {
				like = less
			} else {
				fields[key] = value
			}
		}
	}
	return call, like
}

// gist returns all of a likeness that a draft may name.
func gist(like engine.Likeness) string {
	parts := []any{like.Kind, like.Script, like.Dir, like.Target, like.Paths, like.Context}
	for _, c := range like.Commands {
		parts = append(parts, c.Exact())
	}
	return literal(parts)
}

func stopsNoMore(like, than engine.Likeness) bool {
	return like.Reply.Cause != wire.CauseError && like.Reply.Managed == nil && !slices.ContainsFunc(stopping(like), func(m engine.Matched) bool {
		return !slices.ContainsFunc(stopping(than), func(other engine.Matched) bool { return other.Rule == m.Rule })
	})
}

// moved returns a call as it would be in another folder.
func moved(call wire.Event, from, to string) (elsewhere wire.Event) {
	text, _ := json.Marshal(call) // it was read from JSON
	quoted, _ := json.Marshal(from)
	if json.Unmarshal([]byte(strings.ReplaceAll(string(text), string(quoted[1:len(quoted)-1]), to)), &elsewhere) != nil {
		return call
	}
	return elsewhere
}
