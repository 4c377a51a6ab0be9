package engine

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

const withheld = "[withheld: bdsl could not check this result for secrets ("

// Withhold returns what the agent reads in place of a result that could not be masked. It keeps the shape of
// the decoded JSON, if there is any, since a host may ignore a replacement in another.
func Withhold(result any, why string) any {
	notice := withheld + why + "). The call did run.]"
	if result == nil {
		return notice
	}
	return blank(result, notice)
}

// WithheldFrom returns the notice in a result that [Withhold] made, or else "".
func WithheldFrom(result any) string {
	for line := range strings.Lines(cellib.Flatten(result)) {
		if strings.HasPrefix(line, withheld) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// blank puts a notice in place of all text. A list keeps one item, and an object the fields that have plain names.
func blank(v any, notice string) any {
	switch v := v.(type) {
	case string:
		if v != "" {
			return notice
		}
	case float64:
		return 0.0
	case []any:
		if len(v) > 0 {
			return []any{blank(v[0], notice)}
		}
	case map[string]any:
		kept := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if tag, _ := v[key].(string); (key == "type" || key == "status" || key == "mode") && isPlainName(tag) {
				kept[key] = tag
			} else if isPlainName(key) && len(kept) < maxFieldsKept {
				kept[key] = blank(v[key], notice)
			}
		}
		return kept
	}
	return v
}

const maxFieldsKept = 64

// isPlainName reports whether a key or a tag is part of a shape, and cannot be data.
func isPlainName(s string) bool { return plainName().MatchString(s) }

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][a-z]{0,15}([A-Z_][a-z]{1,15}){0,4}$`) })
