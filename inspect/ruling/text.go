package ruling

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
)

// continued starts another line of a condition, under the first.
const continued = "\n         "

// suspect is when an allowance stands aside. Any other rule that comes to match counts anyway, but no belief would be asked.
const suspect = "call.suspect"

// write returns the file of a draft.
func (j *job) write(d *draft) ([]byte, error) {
	example, like := j.example(d)
	copied := literal(append(d.cited, example.Input, example.Cwd))
	if j.record.Event.Trimmed && isPartial(copied) || j.holdsSecret(d.cited, example.Input, example.World) {
		return nil, refuse("call %d holds a secret or was stored cut short, so no rule can name it exactly%s", j.record.Seq, j.onceInstead())
	}
	var overridden []string
	unless := ""
	if j.Verb == Allow {
		unless = "\n  :unless `" + suspect + "`"
		needed := slices.DeleteFunc(stopping(j.like), func(m engine.Matched) bool { return !m.Lasting })
		for _, m := range slices.Concat(needed, stopping(like)) {
			if !m.Firm || slices.ContainsFunc(needed, func(other engine.Matched) bool { return other.Rule == m.Rule }) {
				overridden = append(overridden, m.Name)
			}
		}
	}
	setting := ":cwd " + word(example.Cwd) + " :home " + word(example.Home)
	if len(example.World) > 0 {
		setting += " :world `" + literal(example.World) + "`"
	}
	text, faults := lang.Format(fileOf(d.name), fmt.Appendf(nil,
		"; From bdsl %s %d, on %s. To undo it, delete this file.\n\n(rule %s :then %s %s %s\n  :when `%s`%s\n  :reason %q)\n\n"+
			"(test %q %s\n  (call %s `%s`)\n  (want %[5]s :cause rule))\n",
		j.Verb, j.record.Seq, time.Now().Format(time.DateOnly), d.name, j.action(), overriding(distinct(overridden)), d.ranges,
		d.condition(), unless, reasonFor(j.Verb), d.name, setting, word(example.Tool), literal(example.Input)))
	if faults.Failed() {
		return nil, faults
	}
	return text, nil
}

func reasonFor(verb string) string {
	if verb == Allow {
		return "The user has allowed calls like this one."
	}
	return "The user has ruled out calls like this one."
}

// isPartial reports whether text from a trimmed record has the mark of a secret or of a cut, or is long enough to have lost
// whole items, which leaves no mark.
func isPartial(text string) bool {
	const surelyWhole = 2000
	for range secrets.Placeholders(text) {
		return true
	}
	return len(text) > surelyWhole || strings.Contains(strings.ReplaceAll(text, "$(…)", ""), "…")
}

// holdsSecret finds those that the policy has learned of since the call was stored.
func (j *job) holdsSecret(values ...any) bool {
	_, found := j.before.Policy.Secrets.MaskJSON(values)
	return found
}

func overriding(rules []string) string {
	if len(rules) == 0 {
		return ""
	}
	return ":overrides (" + strings.Join(rules, " ") + ")"
}

// word returns text as BDSL, whose own strings have no escapes.
func word(text string) string {
	if strconv.Quote(text) == `"`+text+`"` {
		return `"` + text + `"`
	}
	return "`" + literal(text) + "`"
}

// literal returns decoded JSON as CEL, on one line and fit to stand between backticks.
func literal(value any) string {
	var items []string
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		quoted := strings.ReplaceAll(strconv.Quote(v), "`", `\x60`)
		if strings.Contains(v, "'") {
			return quoted
		}
		return "'" + strings.NewReplacer(`\\`, `\\`, `\"`, `"`).Replace(quoted[1:len(quoted)-1]) + "'"
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			return strconv.FormatInt(int64(v), 10)
		}
		return strconv.FormatFloat(v, 'e', -1, 64)
	case []string:
		for _, item := range v {
			items = append(items, literal(item))
		}
	case []any:
		for _, item := range v {
			items = append(items, literal(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, literal(key)+": "+literal(v[key]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	default:
		return fmt.Sprint(v)
	}
	return "[" + strings.Join(items, ", ") + "]"
}
