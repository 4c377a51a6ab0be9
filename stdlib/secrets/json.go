package secrets

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// MaskJSON masks the strings and keys of a decoded JSON value, and reports whether it held a secret.
// The result has the same shape, and shares with v whatever did not change.
//
// Patterns also see a string as it would be written: after its key, as in `"password": "..."`,
// or after the flag before it in a list, as in `--password "..."`.
func (m *Masker) MaskJSON(v any) (any, bool) { return m.maskValue(v, label{}) }

// In returns the secrets in a text or a decoded JSON value.
func (m *Masker) In(v any) []Secret {
	if v == nil || v == "" {
		return nil
	}
	_, found := m.maskNoting(v)
	return found
}

func (m *Masker) maskNoting(v any) (masked any, found []Secret) {
	noting := *m
	noting.note = func(s Secret) { found = append(found, s) }
	masked, _ = noting.MaskJSON(v)
	return masked, found
}

// A label is what comes before a value: its key, or a flag.
type label struct {
	text   string
	isFlag bool
}

func (l label) lead() string {
	if l.isFlag {
		return l.text + ` "`
	}
	return `"` + l.text + `": "`
}

func (m *Masker) maskValue(v any, l label) (any, bool) {
	switch value := v.(type) {
	case string:
		if masked, changed := m.maskLabelled(value, l); changed {
			return masked, true
		}
	case []any:
		if masked, changed := maskList(m, value, l); changed {
			return masked, true
		}
	case []string:
		return maskList(m, value, l)
	case map[string]any:
		return maskObject(m, value)
	case map[string]string:
		return maskObject(m, value)
	}
	return v, false
}

// A value longer than this is read a second time, after its label, only if a pattern looks for the label.
const shortValue = 64

func (m *Masker) maskLabelled(text string, l label) (string, bool) {
	text, changed := m.Mask(text)
	if l.text == "" || m.anyText == nil {
		return text, changed
	}
	lead := l.lead()
	if len(text) > shortValue && !m.anyText.set().HoldsLiteral(lead) {
		return text, changed
	}
	var secrets []span
	for _, s := range m.anyText.find(lead + text + `"`) {
		if s.matchStart < len(lead) && s.end > len(lead) {
			// The value ends where JSON says so, not at a quote or a space inside it.
			s.start, s.end = max(s.start-len(lead), 0), len(text)
			secrets = append(secrets, s)
		}
	}
	text, labelled := m.mask(text, secrets)
	return text, changed || labelled
}

func maskList[T any](m *Masker, list []T, key label) ([]T, bool) {
	result, changed, l := list, false, key
	for i, item := range list {
		if masked, ok := m.maskValue(item, l); ok {
			if !changed {
				result, changed = slices.Clone(list), true
			}
			result[i] = masked.(T)
		}
		l = key
		if flag, ok := any(result[i]).(string); ok && len(flag) <= shortValue && strings.HasPrefix(flag, "-") {
			l = label{flag, true}
		}
	}
	return result, changed
}

func maskObject[T any](m *Masker, object map[string]T) (map[string]T, bool) {
	result, changed := object, false
	var secretKeys []string
	for key, value := range object {
		masked, secretValue := m.maskValue(value, label{text: key})
		_, secretKey := m.maskKey(key)
		if !changed && (secretValue || secretKey) {
			result, changed = maps.Clone(object), true
		}
		if secretValue {
			result[key] = masked.(T)
		}
		if secretKey {
			secretKeys = append(secretKeys, key)
		}
	}
	// Keys that mask to the same text are numbered, so that no value is lost.
	slices.Sort(secretKeys)
	uses := map[string]int{}
	for _, key := range secretKeys {
		masked, _ := m.maskKey(key)
		name := masked
		for _, taken := result[name]; taken; _, taken = result[name] {
			uses[masked]++
			name = fmt.Sprintf("%s %d", masked, uses[masked]+1)
		}
		result[name] = result[key]
		delete(result, key)
	}
	return result, changed
}

// maskKey leaves out the chosen patterns, which may take any line for a secret.
func (m *Masker) maskKey(key string) (string, bool) {
	plain := *m
	plain.chosen = nil
	return plain.Mask(key)
}
