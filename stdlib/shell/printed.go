package shell

import (
	"encoding/base64"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// temporaryName stands for whatever mktemp makes.
const temporaryName = "/tmp/tmp.XXXXXXXX"

// printed returns c's output, for the few commands with which scripts build text and code.
func (w *walker) printed(c *Command, in stream) (text string, known bool) {
	switch c.usual {
	case "cd", "true", ":", "set", "export":
		return "", true
	case "pwd":
		return w.lookup("PWD").text + "\n", true
	case "mktemp":
		return temporaryName + "\n", !slices.ContainsFunc(c.Args, func(arg string) bool { return arg == "-p" || strings.Contains(arg, "/") })
	case "dirname", "basename", "realpath", "readlink":
		if len(c.Operands) != 1 || c.Unknown || isGlob(c.Operands[0]) || w.source.file == "" {
			break
		}
		switch name := c.Operands[0]; c.usual {
		case "dirname":
			return path.Dir(path.Clean(name)) + "\n", true
		case "basename":
			return path.Base(name) + "\n", true
		default: // links aside
			return w.resolve(name, w.dir) + "\n", true
		}
	case "which":
		if len(c.Args) == 1 && !c.Unknown {
			return "/usr/bin/" + c.Args[0] + "\n", true
		}
	case "echo":
		args, escapes := c.Args, false
		for len(args) > 0 && isOption(args[0]) && strings.Trim(args[0][1:], "neE") == "" {
			args, escapes = args[1:], escapes || strings.Contains(args[0], "e")
		}
		if text = strings.Join(args, " ") + "\n"; escapes {
			text = unescape(text)
		}
		return text, !c.Unknown
	case "printf":
		text, known = w.printf(c.Args)
		return text, known && !c.Unknown
	case "cat", "tee":
		if len(c.Operands) == 0 || c.usual == "tee" {
			return in.text, in.known
		}
		if len(c.Operands) == 1 {
			file := w.files[w.resolve(c.Operands[0], w.dir)]
			return file.text, file.known
		}
	case "base64":
		if in.known && len(c.Operands) == 0 && slices.ContainsFunc(c.Flags(), func(f string) bool { return f == "-d" || f == "-D" || f == "--decode" }) {
			decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(in.text))
			return string(decoded), err == nil
		}
	}
	return "", false
}

// listed returns the paths that ls prints, where they can be used as they are.
func listed(c *Command) (names []word) {
	if len(c.Operands) == 0 {
		return []word{{"*", true, []*Command{c}}}
	}
	for _, operand := range c.Operands {
		if isGlob(operand) {
			names = append(names, word{operand, true, []*Command{c}})
		}
	}
	return names
}

// printf knows %s, %b and %%. As in a shell, the format repeats until the arguments are used up.
func (w *walker) printf(args []string) (string, bool) {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 || isOption(args[0]) {
		return "", false
	}
	var out strings.Builder
	format, args := unescape(args[0]), args[1:]
	for w.spend(len(format)) {
		unused := len(args)
		for rest := format; rest != ""; rest = rest[1:] {
			var plain string
			plain, rest, _ = strings.Cut(rest, "%")
			if out.WriteString(plain); rest == "" {
				break
			}
			switch verb := rest[0]; {
			case verb == '%':
				out.WriteByte('%')
			case verb != 's' && verb != 'b':
				return "", false
			case len(args) > 0 && verb == 'b':
				out.WriteString(unescape(args[0]))
				args = args[1:]
			case len(args) > 0:
				out.WriteString(args[0])
				args = args[1:]
			}
		}
		if len(args) == 0 || len(args) == unused {
			return out.String(), true
		}
	}
	return "", false
}

// unescape reads the backslash escapes of $'...' and printf.
func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] != '\\' || i+1 == len(s) {
			out = append(out, s[i])
			continue
		}
		i++
		switch b := s[i]; {
		case b >= '0' && b <= '7':
			n, width := leadingNumber(s[i:], 8, 3)
			out, i = append(out, byte(n)), i+width-1 //nolint:gosec // a shell drops the ninth bit too
		case b == 'x':
			n, width := leadingNumber(s[i+1:], 16, 2)
			out, i = append(out, byte(n)), i+width //nolint:gosec // two digits fit
		case b == 'u' || b == 'U':
			digits := 4
			if b == 'U' {
				digits = 8
			}
			n, width := leadingNumber(s[i+1:], 16, digits)
			out, i = utf8.AppendRune(out, n), i+width
		default:
			if at := strings.IndexByte(`abefnrtv\'"`, b); at >= 0 {
				out = append(out, "\a\b\x1b\f\n\r\t\v\\'\""[at])
			} else {
				out = append(out, '\\', b)
			}
		}
	}
	return string(out)
}

func leadingNumber(s string, base, digits int) (n rune, width int) {
	for width = min(digits, len(s)); width > 0; width-- {
		if n, err := strconv.ParseUint(s[:width], base, 31); err == nil {
			return rune(n), width
		}
	}
	return 0, 0
}
