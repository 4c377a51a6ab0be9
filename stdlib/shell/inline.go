package shell

import (
	"slices"
	"strings"
)

// starters end the names of the functions with which other languages start a command.
var starters = []string{
	"system", "popen", "Popen", "exec", "execSync", "execFile", "execFileSync", "spawn", "spawnSync", "passthru",
	".run", ".call", "check_call", "check_output", "getoutput", "execute", "shell script",
}

// inline notes code in another language. That is not parsed, but its string literals are read:
// for paths, for URLs, and for commands where they follow a function such as system.
func (w *walker) inline(c *Command, code word, in stream) {
	if !w.spend(len(c.Code) + len(code.text)) {
		return
	}
	if c.Code != "" {
		c.Code += "\n"
	}
	c.Code += code.text
	if code.text == placeholder || code.text == "$(…)" {
		c.Opaque = true
		w.execute(c, code.from)
	}
	for rest := code.text; w.spend(stepCost / 4); {
		before, text, after, ok := nextLiteral(rest)
		if !ok {
			return
		}
		backquoted := rest[len(before)] == '`' && (c.usual == "ruby" || c.usual == "perl" || c.usual == "php")
		rest = after
		callee := strings.TrimRight(before, " ([f")
		if !backquoted && !slices.ContainsFunc(starters, func(s string) bool { return strings.HasSuffix(callee, s) }) {
			w.apply(c, []argument{{word: word{text: text}, role: roleAny}})
			continue
		}
		args := []word{{text: text}}
		for {
			between, text, after, ok := nextLiteral(rest)
			if !ok || strings.Trim(between, " [\n") != "," {
				break
			}
			args, rest = append(args, word{text: text}), after
		}
		w.inside(c, false, func() stream {
			if w.guessed = true; len(args) == 1 {
				return w.script(text, in)
			}
			return w.run(args, in)
		})
	}
}

// nextLiteral cuts code around its first quoted string.
func nextLiteral(code string) (before, text, after string, ok bool) {
	open := strings.IndexAny(code, "'\"`")
	if open < 0 {
		return "", "", "", false
	}
	quote := code[open : open+1]
	if long := quote + quote + quote; strings.HasPrefix(code[open:], long) {
		quote = long
	}
	start := open + len(quote)
	for i := start; i < len(code); i++ {
		switch {
		case code[i] == '\\':
			i++
		case strings.HasPrefix(code[i:], quote):
			return code[:open], unquote(code[start:i], quote), code[i+len(quote):], true
		case code[i] == '\n' && (quote == "'" || quote == `"`): // an apostrophe in a comment
			return code[:open], "", code[i:], true
		}
	}
	return "", "", "", false
}
