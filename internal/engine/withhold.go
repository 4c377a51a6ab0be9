package engine

import (
	"maps"
	"regexp"
	"slices"
	"sync"
)

// Withhold returns decoded JSON in its own shape, which hosts insist on, with a notice in place of its text.
// A list keeps one item, and an object the fields that have plain names.
func Withhold(v any, why string) any {
	switch v := v.(type) {
	case string:
		if v != "" {
			return "[withheld: " + why + "]"
		}
	case float64:
		return 0.0
	case []any:
		if len(v) > 0 {
			return []any{Withhold(v[0], why)}
		}
	case map[string]any:
		kept := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if tag, _ := v[key].(string); key == "type" && isPlainName(tag) {
				kept[key] = tag
			} else if isPlainName(key) && len(kept) < maxFieldsKept {
				kept[key] = Withhold(v[key], why)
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
