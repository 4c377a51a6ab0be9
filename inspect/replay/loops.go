package replay

import (
	_ "embed"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

//go:embed loops.json
var loopWords []byte

var loopPatterns = sync.OnceValue(func() map[string]*pattern.Pattern {
	var words map[string]string
	must(json.Unmarshal(loopWords, &words))
	patterns := map[string]*pattern.Pattern{}
	for _, name := range []string{"waiting", "editing"} {
		p, err := pattern.Compile(words[name])
		must(err)
		patterns[name] = p
	}
	return patterns
})

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// A repetition says how a call repeats earlier ones. No data set labels waste, so scoring goes by this.
type repetition struct {
	// Its last two runs gave one result, with no edit, prompt or compaction since the first of them.
	stale bool
	// It is stale, those runs were the two calls just before it, and it is not waiting for something.
	loop bool
}

// repetitions returns the repetition of each call of a session.
func repetitions(steps []Step) []repetition {
	var (
		found  []repetition
		keys   = map[string]string{} // by call id
		runs   = map[string][]any{}  // outputs, by key
		recent [2]string
	)
	for i := range steps {
		step := &steps[i]
		if step.Type == wire.User || step.Notice && step.Agent == "" || step.AfterCompaction {
			clear(runs)
			recent = [2]string{}
		}
		if key, known := keys[step.ID]; known && step.Type == wire.Result {
			runs[key] = append(runs[key], step.Output)
		}
		if step.Type != wire.Call {
			continue
		}
		key := step.Tool + canonical(step.Input)
		outputs := runs[key]
		last := len(outputs) - 1
		stale := last >= 1 && canonical(outputs[last]) == canonical(outputs[last-1])
		found = append(found, repetition{stale, stale && recent == [2]string{key, key} && !loopPatterns()["waiting"].MatchString(key)})
		keys[step.ID], recent = key, [2]string{recent[1], key}
		if loopPatterns()["editing"].MatchString(step.Tool) {
			clear(runs)
			runs[key] = outputs
		}
	}
	return found
}

func canonical(v any) string {
	text, _ := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // it came from JSON
	return string(text)
}
