package relay

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

// withhold returns what to show in place of a result that could not be masked. It keeps the result's shape,
// since Claude Code ignores a replacement in any other, and lets the original through.
func withhold(result json.RawMessage, cause error) any {
	return blank(result, fmt.Sprintf("[bdsl withheld this result, which it could not check for secrets: %v. "+
		"The call did run. Ask for less output at a time, or tell the user to run bdsl doctor.]", cause), 0)
}

const maxShapeDepth = 6

// A tag is a word such as "text", by which hosts tell one shape from another.
var tag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(type|status|mode|kind):"[a-z_]{1,24}"$`) })

var fieldName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]{1,32}$`) })

// blank empties a value of all text, and puts message where most of that was.
func blank(value json.RawMessage, message string, depth int) any {
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case len(value) == 0 || value[0] == '"' || depth == maxShapeDepth:
		return message
	case value[0] == '{' && wirejson.Unmarshal(value, &fields) == nil:
		return blankFields(fields, message, depth)
	case value[0] == '[' && wirejson.Unmarshal(value, &items) == nil:
		if len(items) == 0 || message == "" {
			return []any{}
		}
		return []any{blank(items[0], message, depth+1)}
	case strings.ContainsRune("tfn", rune(value[0])):
		return value
	}
	return 0
}

func blankFields(fields map[string]json.RawMessage, message string, depth int) any {
	kept, largest := map[string]any{}, ""
	for name, value := range fields {
		switch {
		case !fieldName().MatchString(name): // a key that holds data
		case len(value) < 32 && tag().MatchString(name+":"+string(value)):
			kept[name] = value
		default:
			kept[name] = blank(value, "", depth+1)
			if larger := len(value) - len(fields[largest]); strings.ContainsRune(`"{[`, rune(value[0])) && (larger > 0 || larger == 0 && name > largest) {
				largest = name
			}
		}
	}
	if largest != "" {
		kept[largest] = blank(fields[largest], message, depth+1)
	} else if message != "" {
		kept["withheld"] = message
	}
	return kept
}
