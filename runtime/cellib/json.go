package cellib

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

func jsonFunctions() []Function {
	return []Function{
		{
			Name: "leaves", Doc: "Every string and number in a JSON value, as text.",
			Params: []*types.Type{types.DynType}, Result: StringsType,
			Call: func(args ...ref.Val) ref.Val { return Strings(leaves(nil, args[0])) },
		},
		{
			Name: "pick", Doc: "The leaves under those of the keys that a JSON object has, in the order of the keys.",
			Params: []*types.Type{types.DynType, StringsType}, Result: StringsType,
			Call: func(args ...ref.Val) ref.Val {
				object, ok := args[0].Value().(map[string]any)
				if !ok {
					object, _ = Native(args[0]).(map[string]any)
				}
				keys, _ := StringsOf(args[1])
				var found []string
				for _, key := range keys {
					found = leaves(found, object[key])
				}
				return Strings(found)
			},
		},
		{
			Name: "omit", Doc: "The leaves of a JSON value, but for those under any of the keys, at any depth.",
			Params: []*types.Type{types.DynType, StringsType}, Result: StringsType,
			Call: func(args ...ref.Val) ref.Val { return Strings(leaves(nil, args[0], texts(args[1])...)) },
		},
	}
}

// Flatten returns the text of decoded JSON: each string and number on a line, and then each key
// that is more than a field's name, since a host or a sentence can be a key too.
func Flatten(v any) string { return strings.Join(dataKeys(leaves(nil, v), v), "\n") }

func dataKeys(found []string, v any) []string {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			found = dataKeys(found, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '-' }) {
				found = append(found, key)
			}
			found = dataKeys(found, v[key])
		}
	}
	return found
}

func leaves(found []string, v any, omitted ...string) []string {
	switch v := v.(type) {
	case string:
		return append(found, v)
	case float64:
		return append(found, strconv.FormatFloat(v, 'f', -1, 64))
	case []string:
		return append(found, v...)
	case []any:
		for _, item := range v {
			found = leaves(found, item, omitted...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if !slices.Contains(omitted, key) {
				found = leaves(found, v[key], omitted...)
			}
		}
	case ref.Val:
		return leaves(found, shallow(v), omitted...)
	}
	return found
}

// shallow is [Native], but copies nothing of a value that already holds decoded JSON.
func shallow(v ref.Val) any {
	switch held := v.Value().(type) {
	case string, map[string]any, []any, []string:
		return held
	}
	return Native(v)
}
