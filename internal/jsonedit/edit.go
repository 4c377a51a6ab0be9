package jsonedit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Document is an object being edited. After a failed edit the rest do nothing, and Bytes reports it.
type Document struct {
	text string
	root *Value
	err  error
}

// Parse reads a file's text. A blank one is an empty object.
func Parse(text []byte) (*Document, error) {
	d := &Document{text: string(text)}
	if strings.TrimFunc(d.text, isSpace) == "" {
		d.text = "{}\n"
	}
	if d.root, d.err = parse(d.text); d.err == nil && d.root.raw[0] != '{' {
		d.err = errors.New("expected an object")
	}
	return d, d.err
}

// Bytes returns the edited text.
func (d *Document) Bytes() ([]byte, error) { return []byte(d.text), d.err }

// At returns the value at a path of keys and indexes, or nil.
func (d *Document) At(path ...any) *Value { return d.root.At(path...) }

// Set puts a value at a path of keys, making the objects on the way.
func (d *Document) Set(value any, path ...any) {
	if old := d.At(path...); old != nil {
		d.replace(old.start, old.end, d.format(value, d.indentAt(old.lead), false))
		return
	}
	parent, key := path[:len(path)-1], fmt.Sprint(path[len(path)-1])
	if d.At(parent...) == nil {
		d.Set(map[string]any{key: value}, parent...)
		return
	}
	d.insert('{', d.format(key, "", true)+": ", value, parent)
}

// Append adds a value to the array at a path, making the array if there is none.
func (d *Document) Append(value any, path ...any) {
	if d.At(path...) == nil {
		d.Set([]any{value}, path...)
		return
	}
	d.insert('[', "", value, path)
}

func (d *Document) insert(opener byte, label string, value any, path []any) {
	container := d.At(path...)
	if container.raw[0] != opener {
		line := 1 + strings.Count(d.text[:container.start], "\n")
		d.err = cmp.Or(d.err, fmt.Errorf("line %d: expected %q in place of %.20s", line, string(opener), strings.Fields(container.raw)[0]))
		return
	}
	outer := d.indentAt(container.start)
	indent, at := outer+d.unit(), container.lastToken
	inline := len(container.Items) > 0 && !strings.Contains(d.text[at:container.end], "\n")
	item := d.newline() + indent + label + d.format(value, indent, false)
	if inline {
		item = " " + label + d.format(value, "", true)
	}
	if len(container.Items) == 0 {
		if !strings.Contains(d.text[at:container.end], "\n") {
			item += d.newline() + outer
		}
		d.replace(at, at, item)
	} else if last := container.Items[len(container.Items)-1]; last.comma > 0 {
		d.replace(at, at, item+",")
	} else {
		d.replace(last.end, at, ","+d.text[last.end:at]+item)
	}
}

// Delete removes the value at a path, if there is one, and the containers that this leaves empty.
func (d *Document) Delete(path ...any) {
	item := d.At(path...)
	if item == nil {
		return
	}
	container := d.At(path[:len(path)-1]...)
	start := len(strings.TrimRightFunc(d.text[:item.lead], isSpace))
	end := max(item.end, item.comma+1)
	if strings.TrimFunc(d.text[container.start+1:start]+d.text[end:container.end-1], isSpace) == "" {
		if len(path) > 1 {
			d.Delete(path[:len(path)-1]...)
		} else {
			d.replace(container.start, container.end, "{}")
		}
		return
	}
	// The line break before the item may be what ends a comment.
	if rest := strings.TrimLeft(d.text[end:], " \t\r"); rest[0] != '\n' && strings.Contains(d.text[start:item.lead], "\n") {
		start = item.lead
	}
	if i := slices.Index(container.Items, item); i > 0 && item.comma == 0 {
		comma := container.Items[i-1].comma
		d.replace(comma, end, d.text[comma+1:start])
	} else {
		d.replace(start, end, "")
	}
}

func (d *Document) replace(start, end int, with string) {
	if d.err != nil {
		return
	}
	text := d.text[:start] + with + d.text[end:]
	root, err := parse(text)
	if d.err = err; err == nil {
		d.text, d.root = text, root
	}
}

func (d *Document) format(value any, indent string, inline bool) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if !inline {
		encoder.SetIndent(indent, d.unit())
	}
	d.err = errors.Join(d.err, encoder.Encode(value))
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", d.newline())
}

func (d *Document) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// unit is one level of the file's indentation.
func (d *Document) unit() string {
	if len(d.root.Items) > 0 {
		if indent := d.indentAt(d.root.Items[0].lead); indent != "" {
			return indent
		}
	}
	return "  "
}

func (d *Document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
