package shell

import (
	"encoding/base64"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// powerShell separates the commands of PowerShell or cmd.exe. It follows quotes, pipes, groups and
// redirects; of variables it knows only the home folder.
func (w *walker) powerShell(script string, in stream) stream {
	defer w.from(w.from(origin{}))
	if !w.spend(len(script)) {
		return stream{}
	}
	out, _ := w.powerShellGroup(script, in)
	return out
}

// powerShellGroup reads commands up to a closing bracket, and returns the text after it.
func (w *walker) powerShellGroup(s string, in stream) (out stream, rest string) {
	defer w.leave()
	if !w.enter() {
		return out, ""
	}
	var args []word
	flush := func() {
		if len(args) > 0 {
			out, args = w.powerShellCommand(args, in), nil
		}
	}
	for s != "" && w.spend(stepCost/4) {
		switch b := s[0]; b {
		case ' ', '\t', '\r', ',':
			s = s[1:]
		case ')', '}':
			flush()
			return out, s[1:]
		case '(', '{':
			var inner stream
			inner, s = w.powerShellGroup(s[1:], in)
			args = append(args, word{"$(…)", true, inner.from})
		case '|', ';', '&', '\n':
			flush()
			if in, s = (stream{}), s[1:]; b == '|' {
				in = out
			}
		case '#':
			flush()
			_, s, _ = strings.Cut(s, "\n")
		default:
			var text string
			text, s = powerShellWord(s)
			args = append(args, word{text: text, unknown: strings.Contains(text, "$")})
		}
	}
	flush()
	return out, ""
}

func (w *walker) powerShellCommand(args []word, in stream) stream {
	if len(args) > 2 && args[1].text == "=" {
		args = args[2:]
	}
	var target string
	if n := len(args); n > 2 && (args[n-2].text == ">" || args[n-2].text == ">>") {
		args, target = args[:n-2], args[n-1].text
	}
	if strings.HasPrefix(args[0].text, "$") { // an expression, not a program
		c := w.emit("")
		c.Unknown, c.feeds = true, w.union(in.from, w.join(args).from)
		return stream{from: []*Command{c}}
	}
	out := w.run(args, in)
	if target != "" && target != "$null" && len(out.from) > 0 {
		w.touch(out.from[len(out.from)-1], roleWrite, target)
	}
	return out
}

func powerShellWord(s string) (text, rest string) {
	var b strings.Builder
	for s != "" && !strings.ContainsRune(" \t\r\n,(){}|;&", rune(s[0])) {
		if quote := s[:1]; quote == "'" || quote == `"` {
			text, s, _ = strings.Cut(s[1:], quote)
			b.WriteString(text)
			continue
		}
		if s[0] != '`' && s[0] != '^' {
			b.WriteByte(s[0])
		}
		s = s[1:]
	}
	text = strings.ReplaceAll(b.String(), `\`, "/")
	for _, home := range []string{"$env:userprofile", "%userprofile%", "$home"} {
		if len(text) >= len(home) && strings.EqualFold(text[:len(home)], home) {
			return "~" + text[len(home):], s
		}
	}
	return text, s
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
