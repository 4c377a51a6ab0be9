package shell

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// powerShell separates the commands of PowerShell or cmd.exe. It follows quotes, groups, redirects,
// variables that hold paths, and the paths that go down a pipeline.
func (w *walker) powerShell(script string, in stream) stream {
	defer w.from(w.from(origin{}))
	if !w.spend(len(script)) {
		return stream{}
	}
	out, _ := w.powerShellGroup(script, in, false)
	return out
}

// A phrase is a PowerShell statement, or one stage of a pipeline.
type phrase struct {
	words    []word
	assigns  string   // the variable that takes the pipeline's value
	targets  []string // the files that its output is redirected to
	isValue  bool     // it starts with a string, a variable or a group, and not with a program
	isCalled bool     // "&" stands before it
	quoted   bool     // it starts with a string, which cmd.exe would run
}

// powerShellGroup reads commands up to a closing bracket, and returns the text after it.
func (w *walker) powerShellGroup(s string, in stream, used bool) (out stream, rest string) {
	defer w.leave()
	if !w.enter() {
		return out, ""
	}
	var p phrase
	flush := func(piped bool) {
		if len(p.words) > 0 {
			out = w.powerShellPhrase(p, in, used || piped || p.assigns != "")
		}
		if in = (stream{}); piped {
			in, p = out, phrase{assigns: p.assigns}
			return
		}
		if p.assigns != "" {
			w.bindPaths(p.assigns, out)
		}
		p = phrase{}
	}
	for s != "" && w.spend(stepCost/4) {
		switch b := s[0]; b {
		case ' ', '\t', '\r', ',':
			s = s[1:]
		case ')', '}':
			flush(false)
			return out, s[1:]
		case '(', '{':
			var inner []word
			inner, s = w.powerShellBracket(s, in)
			p.isValue, p.words = p.isValue || len(p.words) == 0, append(p.words, inner...)
		case '\n':
			if s = s[1:]; len(p.words) > 0 && !strings.HasPrefix(strings.TrimSpace(s), "|") {
				flush(false)
			}
		case '|', ';', '&':
			flush(b == '|' && !strings.HasPrefix(s, "||"))
			w.follow(";")
			p.isCalled, s = b == '&', s[1:]
		case '#':
			_, s, _ = strings.Cut(s, "\n")
			s = "\n" + s
		default:
			if redirect := powerShellRedirect.FindString(s); redirect != "" {
				var target string
				if s = s[len(redirect):]; !strings.Contains(redirect, "&") {
					target, s = powerShellWord(s)
					p.targets = append(p.targets, w.powerShellExpand(target)[0].text)
				}
				continue
			}
			if len(p.words) == 0 {
				if m := powerShellAssignment.FindStringSubmatch(s); m != nil {
					p.assigns, s = strings.ToLower(m[1]), s[len(m[0]):]
					continue
				}
				p.quoted = b == '\'' || b == '"'
				p.isValue = p.quoted || b == '$'
			}
			var text string
			text, s = powerShellWord(s)
			if object, ok := strings.CutSuffix(strings.ToLower(text), ".delete"); ok && b == '$' {
				w.deleteMethod(w.powerShellExpand(object))
			} else if b == '\'' {
				p.words = append(p.words, word{text: text})
			} else if text != "@" && text != "$" && text != "" {
				p.words = append(p.words, w.powerShellExpand(text)...)
			}
		}
	}
	flush(false)
	return out, ""
}

var (
	powerShellAssignment = regexp.MustCompile(`^\$(\w+)(?:\s*\+?=|\s+(?i:in)\s)`)
	powerShellVariable   = regexp.MustCompile(`(?i)\$(\w+)(?:\.(?:fullname|pspath|path)\b)?`)
	powerShellRedirect   = regexp.MustCompile(`^[\d*]?>>?(?:&\d|\s*)`)
	powerShellMember     = regexp.MustCompile(`^\.\w+`)
)

// powerShellBracket reads the (group) or {block} that s starts with, and returns the words that stand for it.
func (w *walker) powerShellBracket(s string, in stream) (words []word, rest string) {
	was, isBlock := w.conditional, s[0] == '{'
	if isBlock && len(in.names) > 0 {
		w.bind("_", variable{elements: in.names})
	}
	w.conditional, in.names = was || isBlock, nil
	inner, rest := w.powerShellGroup(s[1:], in, !isBlock)
	member := powerShellMember.FindString(rest)
	if w.conditional, rest = was, rest[len(member):]; strings.EqualFold(member, ".delete") {
		w.deleteMethod(inner.names)
	}
	if isBlock || len(inner.names) == 0 {
		return []word{{"$(…)", true, inner.from}}, rest
	}
	return inner.names, rest
}

// deleteMethod follows a call of Delete on files or folders.
func (w *walker) deleteMethod(paths []word) {
	w.run(slices.Concat([]word{{text: "remove-item"}, {text: "-recurse"}}, paths), stream{})
}

// bindPaths gives a variable the paths in a stream. After a block that may not run, it has its earlier ones too.
func (w *walker) bindPaths(name string, value stream) {
	paths := value.names
	if len(paths) == 0 {
		paths = []word{{"$" + name, true, value.from}}
	}
	if earlier := w.variables[name].elements; w.conditional && w.spend(stepCost*len(earlier)) {
		paths = slices.Concat(earlier, paths)
	}
	w.bind(name, variable{elements: paths})
}

// powerShellExpand returns the words that a text becomes: one for each value of its first variable.
func (w *walker) powerShellExpand(text string) (words []word) {
	if _, code, ok := strings.Cut(text, "$("); ok {
		inner, _ := w.powerShellGroup(code, stream{}, true)
		return []word{{text, true, inner.from}}
	}
	if at := powerShellVariable.FindStringSubmatchIndex(text); at != nil {
		name := strings.ToLower(text[at[2]:at[3]])
		if name == "psitem" {
			name = "_"
		}
		for _, value := range w.variables[name].elements {
			if value.text = text[:at[0]] + value.text + text[at[1]:]; w.spend(stepCost + len(value.text)) {
				words = append(words, word{value.text, value.unknown || strings.Contains(value.text, "$"), value.from})
			}
		}
	}
	if words == nil {
		return []word{{text: text, unknown: strings.Contains(text, "$")}}
	}
	return words
}

// powerShellPhrase walks a command or a value. If used, something takes its output.
func (w *walker) powerShellPhrase(p phrase, in stream, used bool) (out stream) {
	args := p.words
	if p.isValue && !p.isCalled && (used || len(p.targets) > 0 || !p.quoted) {
		c, value := w.emit(""), w.join(args)
		c.Unknown, c.feeds = !p.quoted || value.unknown, w.union(in.from, value.from)
		out = stream{text: value.text, known: !value.unknown, from: []*Command{c}, names: args}
	} else {
		out = w.cmdlet(args, in)
	}
	for _, target := range p.targets {
		if target != "$null" && !strings.EqualFold(target, "nul") && len(out.from) > 0 {
			w.touch(out.from[len(out.from)-1], roleWrite, target)
			w.threaten(out.from[len(out.from)-1], word{text: target, unknown: true}, w.dir, false)
		}
	}
	return out
}

// powerShellFolders are the variables that always name the same folder.
var powerShellFolders = [][2]string{
	{"$env:userprofile", "~"}, {"%userprofile%", "~"}, {"$env:homepath", "~"}, {"%homepath%", "~"}, {"$env:home", "~"}, {"$home", "~"},
	{"$env:systemroot", "C:/Windows"}, {"%systemroot%", "C:/Windows"}, {"$env:windir", "C:/Windows"}, {"%windir%", "C:/Windows"},
	{"$env:systemdrive", "C:"}, {"%systemdrive%", "C:"}, {"$pwd", "."}, {"%cd%", "."},
}

// powerShellWord reads one word. A backslash escapes nothing, and a word that starts with a quote
// ends with it, so "a \"b\"" is not the one string that its author meant.
func powerShellWord(s string) (text, rest string) {
	var b strings.Builder
	for first := true; s != "" && !strings.ContainsRune(" \t\r\n,(){}|;&>", rune(s[0])); first = false {
		switch c := s[:1]; {
		case c == "'" || c == `"`:
			text, s, _ = strings.Cut(s[1:], c)
			if b.WriteString(text); first && text != "" && !strings.HasPrefix(s, c) && !strings.HasSuffix(text, "`") {
				return powerShellPath(b.String()), s
			}
		case strings.HasPrefix(s, "${"):
			text, s, _ = strings.Cut(s[2:], "}")
			b.WriteString("$" + text)
		case c == "`" && strings.HasPrefix(strings.TrimPrefix(s[1:], "\r"), "\n"):
			_, s, _ = strings.Cut(s, "\n")
		case c == ":" && strings.HasPrefix(b.String(), "-") && !strings.Contains(b.String(), "="): // -Path:a
			b.WriteByte('=')
			s = s[1:]
		default:
			if s = s[1:]; c != "`" && c != "^" {
				b.WriteString(c)
			}
		}
	}
	return powerShellPath(b.String()), s
}

func powerShellPath(text string) string {
	text = strings.TrimPrefix(strings.ReplaceAll(text, `\`, "/"), "//?/")
	for _, folder := range powerShellFolders {
		if n := len(folder[0]); len(text) >= n && strings.EqualFold(text[:n], folder[0]) && (len(text) == n || text[n] == '/') {
			return folder[1] + text[n:]
		}
	}
	return text
}

// decodeUTF16 reads the value of -EncodedCommand.
func decodeUTF16(encoded string) (string, bool) {
	raw, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return "", false
	}
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(raw)
	return string(text), err == nil
}
