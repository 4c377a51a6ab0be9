package install

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// Hooks are command hooks, as hosts list them in their settings: under "hooks", by event.
type Hooks struct {
	Events []string
	// Flat says that an event lists its handlers, and not groups of them.
	Flat bool
	// Handler returns the hook to install for an event. The user may change its timeout.
	Handler func(event string, setup Setup) any
	// Wrote reports whether a handler has just the form that Handler gives, for any setup. Any other is the user's, even if it calls bdsl.
	Wrote func(handler *jsonedit.Value) bool
}

// Enable adds the hooks. One that is outdated keeps its place.
func (h Hooks) Enable(config *jsonedit.Document, setup Setup) {
	for _, event := range h.Events {
		want := h.Handler(event, setup)
		found := h.Find(config.At(), event)
		if len(found) > 0 {
			h.remove(config, found[1:])
			if !sameHandler(config.At(found[0]...), want) {
				config.Set(want, found[0]...)
			}
		} else if h.Flat {
			config.Append(want, "hooks", event)
		} else {
			config.Append(map[string]any{"hooks": []any{want}}, "hooks", event)
		}
	}
}

// Disable removes the hooks.
func (h Hooks) Disable(config *jsonedit.Document) {
	for _, event := range h.Events {
		h.remove(config, h.Find(config.At(), event))
	}
}

func (h Hooks) remove(config *jsonedit.Document, paths [][]any) {
	for _, path := range slices.Backward(paths) {
		if group := path[:3]; !h.Flat && len(config.At(group...).At("hooks").List()) == 1 {
			path = group
		}
		config.Delete(path...)
	}
}

// Find returns the paths, in a host's settings, of the handlers that Enable wrote for an event.
func (h Hooks) Find(config *jsonedit.Value, event string) (paths [][]any) {
	for g, group := range config.At("hooks", event).List() {
		if group.At("matcher").Text() != "" {
			continue
		}
		if h.Flat && h.Wrote(group) {
			paths = append(paths, []any{"hooks", event, g})
		}
		for i, handler := range group.At("hooks").List() {
			if h.Wrote(handler) {
				paths = append(paths, []any{"hooks", event, g, "hooks", i})
			}
		}
	}
	return paths
}

func sameHandler(old *jsonedit.Value, want any) bool {
	var is, wanted map[string]any
	text, _ := json.Marshal(want)
	if json.Unmarshal([]byte(old.Text()), &is) != nil || json.Unmarshal(text, &wanted) != nil {
		return false
	}
	is["timeout"] = wanted["timeout"]
	return reflect.DeepEqual(is, wanted)
}

// HasOnly reports whether an object has no key but these.
func HasOnly(object *jsonedit.Value, keys ...string) bool {
	return len(slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return object.At(key) == nil })) == len(object.Items)
}
