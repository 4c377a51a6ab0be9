// Package jsonedit changes a JSON or JSON5 file in place. Comments, order, layout and line endings
// stay as they are, and deleting what was added gives back the same bytes.
package jsonedit

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxDepth = 200

// A Value is part of a document. It is stale after an edit.
type Value struct {
	Items []*Value // an object's members or an array's elements

	raw        string
	key        string
	lead       int // where its key starts, or it does
	start, end int
	comma      int // the offset of the comma after it, or 0
	lastToken  int // in a container, the end of the last item, comma or comment
}

// Text returns a string's content, or the source of any other value. It is "" for nil.
func (v *Value) Text() string {
	if v == nil {
		return ""
	}
	return unquote(v.raw)
}

// At returns the value at a path of keys and indexes, or nil.
func (v *Value) At(path ...any) *Value {
	if v == nil || len(path) == 0 {
		return v
	}
	var found *Value
	for i, item := range v.Items {
		if v.raw[0] == '{' && path[0] == item.key || v.raw[0] == '[' && path[0] == i {
			found = item // of two equal keys, readers take the last
		}
	}
	return found.At(path[1:]...)
}

// List returns an array's elements, or none for anything else.
func (v *Value) List() []*Value {
	if v == nil || v.raw[0] != '[' {
		return nil
	}
	return v.Items
}

// Names returns the keys of an object, and none for any other value.
func (v *Value) Names() (names []string) {
	if strings.HasPrefix(v.Text(), "{") {
		for _, member := range v.Items {
			names = append(names, member.key)
		}
	}
	return names
}

func unquote(raw string) string {
	if raw[0] != '"' && raw[0] != '\'' {
		return raw
	}
	text := raw[1 : len(raw)-1]
	_ = json.Unmarshal([]byte(`"`+text+`"`), &text) // JSON5's own escapes stay as written
	return text
}

type parser struct {
	text string
	at   int
}

func parse(text string) (*Value, error) {
	p := parser{text: text}
	p.skip()
	root, err := p.value(0)
	if p.skip(); err == nil && p.at < len(text) {
		err = p.expected("the end of the file")
	}
	return root, err
}

func (p *parser) expected(what string) error {
	return fmt.Errorf("line %d: expected %s", 1+strings.Count(p.text[:p.at], "\n"), what)
}

func (p *parser) take(token string) bool {
	found := strings.HasPrefix(p.text[p.at:], token)
	if found {
		p.at += len(token)
	}
	return found
}

// skip passes spaces and comments, and returns where the last token or comment ended.
func (p *parser) skip() (lastToken int) {
	for {
		lastToken = p.at
		rest := strings.TrimLeftFunc(p.text[p.at:], isSpace)
		p.at = len(p.text) - len(rest)
		if strings.HasPrefix(rest, "//") {
			p.at += lengthBefore(rest, func(r rune) bool { return r == '\r' || r == '\n' })
		} else if body, isComment := strings.CutPrefix(rest, "/*"); isComment && strings.Contains(body, "*/") {
			p.at += strings.Index(body, "*/") + len("/**/")
		} else {
			return lastToken
		}
	}
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

func lengthBefore(text string, stop func(rune) bool) int {
	if i := strings.IndexFunc(text, stop); i >= 0 {
		return i
	}
	return len(text)
}

func (p *parser) value(depth int) (v *Value, err error) {
	v = &Value{lead: p.at, start: p.at}
	switch {
	case depth > maxDepth:
		err = p.expected("less nesting")
	case p.take("{"):
		err = p.items(v, "}", depth)
	case p.take("["):
		err = p.items(v, "]", depth)
	default:
		err = p.scalar()
	}
	v.end, v.raw = p.at, p.text[v.start:p.at]
	return v, err
}

func (p *parser) items(container *Value, closer string, depth int) error {
	for separated := true; ; {
		if container.lastToken = p.skip(); p.take(closer) {
			return nil
		}
		if !separated {
			if separated = p.take(","); !separated {
				return p.expected(`"," or "` + closer + `"`)
			}
			container.Items[len(container.Items)-1].comma = p.at - 1
			continue
		}
		lead, key := p.at, ""
		if closer == "}" {
			if p.scalar() != nil {
				return p.expected(`a key or "}"`)
			}
			key = unquote(p.text[lead:p.at])
			if p.skip(); !p.take(":") {
				return p.expected(`":"`)
			}
			p.skip()
		}
		item, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		item.lead, item.key, separated = lead, key, false
		container.Items = append(container.Items, item)
	}
}

// scalar passes a string, or a bare word such as a number or a JSON5 key.
func (p *parser) scalar() error {
	rest := p.text[p.at:]
	if quote, _ := utf8.DecodeRuneInString(rest); quote == '"' || quote == '\'' {
		for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
			switch rest[i] {
			case '\\':
				i++
			case rest[0]:
				p.at += i + 1
				return nil
			}
		}
		return p.expected("a closing quote")
	}
	length := lengthBefore(rest, func(r rune) bool { return isSpace(r) || strings.ContainsRune(`{}[]:,/"'`, r) })
	if length == 0 {
		return p.expected("a value")
	}
	p.at += length
	return nil
}
