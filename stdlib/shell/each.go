package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// placeholder stands for a name that xargs or find fills in.
const placeholder = "{}"

// A filling is how a program such as xargs turns its input into commands.
type filling struct {
	marker     string // what an item replaces; with none in the template, items go at its end
	separators string // the bytes that end an item
	literal    bool   // quotes and backslashes are part of an item
	batch      int    // items for each command; 0 is all
}

// each walks the commands that xargs or parallel builds from a template and its input.
func (w *walker) each(c *Command, template argument, arguments []argument, in stream) stream {
	how := filling{marker: placeholder, separators: " \t\n"}
	if template.role == roleJobs {
		how.separators, how.literal, how.batch = "\n", true, 1
	}
	var roots []string
	for _, a := range arguments {
		switch a.role {
		case roleMarker:
			if how.marker, how.batch = cmp.Or(a.text, placeholder), 1; !how.literal {
				how.separators = "\n"
			}
		case roleSeparator:
			how.separators, how.literal = cmp.Or(unescape(a.text), "\x00"), true
		case roleBatch:
			how.batch, _ = strconv.Atoi(a.text)
		case rolePath:
			roots = append(roots, a.text)
		case roleItems:
			in = w.content(w.resolve(a.text, c.Dir))
		}
	}
	words, items := template.rest, in.names
	isSource := func(x word) bool { return strings.HasPrefix(x.text, ":::") }
	if at := slices.IndexFunc(words, isSource); at >= 0 {
		words, items = words[:at], slices.DeleteFunc(slices.Clone(words[at:]), isSource)
	} else if template.role == roleFound {
		items = found(roots)
	} else if items == nil && in.known {
		items = w.split(in.text, how)
	}
	if len(items) == 0 {
		items = []word{{text: placeholder, unknown: true}}
	}
	items = slices.Clone(items)
	for i := range items {
		items[i].from = w.union(items[i].from, in.from)
	}
	if template.role != roleJobs {
		return w.batches(words, how, items, func(args []word) stream { return w.run(args, stream{}) })
	}
	return w.batches(words, how, items, func(args []word) stream {
		// parallel quotes the items and not the template, so either reading may be the one that counts.
		out := w.runText(c, w.join(args), stream{})
		if len(words) > 0 && !strings.Contains(words[0].text, " ") && slices.ContainsFunc(args, hasBlank) {
			out = w.then(out, w.run(args, stream{}))
		}
		return out
	})
}

// found names whatever a search of the roots turns up, in the terms that [walker.find] uses.
func found(roots []string) (items []word) {
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		items = append(items, word{text: path.Join(root, "**", placeholder)})
	}
	return items
}

func hasBlank(x word) bool { return strings.ContainsAny(x.text, " \t\n") }

// split cuts input into items as xargs does.
func (w *walker) split(input string, how filling) (items []word) {
	var item strings.Builder
	var quote byte
	for i := 0; i <= len(input); i++ {
		if i == len(input) || quote == 0 && strings.IndexByte(how.separators, input[i]) >= 0 {
			if text := strings.TrimSpace(item.String()); text != "" && w.spend(stepCost) {
				items = append(items, word{text: text})
			}
			item.Reset()
			continue
		}
		switch b := input[i]; {
		case how.literal:
			item.WriteByte(b)
		case quote != 0 && b == quote:
			quote = 0
		case quote == 0 && (b == '\'' || b == '"'):
			quote = b
		case quote == 0 && b == '\\' && i+1 < len(input):
			i++
			item.WriteByte(input[i])
		default:
			item.WriteByte(b)
		}
	}
	return items
}

// batches starts the template once for each batch of items.
func (w *walker) batches(template []word, how filling, items []word, start func([]word) stream) (out stream) {
	if slices.ContainsFunc(template, func(x word) bool { return x.text != how.marker && strings.Contains(x.text, how.marker) }) {
		how.batch = 1
	} else if how.batch < 1 {
		how.batch = len(items)
	}
	out = silence
	for batch := range slices.Chunk(items, how.batch) {
		if w.stopped {
			break
		}
		out = w.then(out, start(w.fill(template, how.marker, batch)))
	}
	return out
}

// fill puts items where a template has the marker, or else at its end.
func (w *walker) fill(template []word, marker string, items []word) (args []word) {
	filled := false
	for _, x := range template {
		switch {
		case x.text == marker && w.spend(stepCost*len(items)):
			args, filled = append(args, items...), true
		case strings.Contains(x.text, marker) && w.spend(strings.Count(x.text, marker)*len(items[0].text)):
			x.text = strings.ReplaceAll(x.text, marker, items[0].text)
			x.unknown, x.from = x.unknown || items[0].unknown, w.union(x.from, items[0].from)
			args, filled = append(args, x), true
		default:
			args = append(args, x)
		}
	}
	if !filled {
		args = append(args, items...)
	}
	return args
}
