package shell

import (
	"regexp"
	"slices"
	"strings"
)

// starters end the names of the functions with which other languages start a command.
var starters = []string{
	"system", "popen", "Popen", "exec", "execSync", "execFile", "execFileSync", "spawn", "spawnSync", "passthru",
	".run", ".call", "check_call", "check_output", "getoutput", "execute", "shell script",
	"systemlist", "jobstart", "shell-command", "shell-command-to-string", "call-process", "PROGRAM",
}

// removers end the names of those with which they delete a file or a tree.
var removers = []string{
	"os.remove", "os.Remove", "os.RemoveAll", "File.delete", "unlink", "unlinkSync", "rmtree", "remove_tree",
	"fs.rm", "rmSync", "rmdirSync", "removeSync", "rm_f", "rm_r", "rm_rf",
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
		for _, s := range w.loadInput(c, stream{from: code.from}) {
			w.runSource(c, s, nil, in, roleCode)
		}
	}
	if c.usual == "perl" || c.usual == "ruby" {
		code.text = commandQuote.ReplaceAllString(code.text, "`$1$2`")
	}
	w.literals(c, code.text, roleAny, in)
}

// commandQuote is Perl's and Ruby's other spelling of backquotes.
var commandQuote = regexp.MustCompile(`(?:\bqx|%x)(?:\(([^()]*)\)|\{([^{}]*)\})`)

// literals walks the strings in code that are commands, and gives the others a role.
func (w *walker) literals(c *Command, code string, others role, in stream) {
	for rest := code; w.spend(stepCost / 4); {
		before, text, after, ok := nextLiteral(rest)
		if !ok {
			return
		}
		backquoted := rest[len(before)] == '`' && (c.usual == "ruby" || c.usual == "perl" || c.usual == "php")
		rest = after
		if w.piped(c, before, text, after) {
			continue
		}
		callee := strings.TrimRight(before, " ([f")
		if !backquoted && !endsWithAny(callee, starters) {
			w.apply(c, []argument{{word: word{text: text}, role: others}})
			if isRemoved(before, after) {
				w.threaten(c, word{text: text}, c.Dir, true)
			}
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

func endsWithAny(text string, ends []string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(text, end) })
}

// isRemoved reports whether the code around a string deletes the path that is all of that string.
func isRemoved(before, after string) bool {
	if line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]); strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
		return false
	}
	callee, after := strings.TrimRight(before, " ("), strings.TrimLeft(after, " ")
	return strings.HasSuffix(callee, "Path") && strings.HasPrefix(after, ").unlink(") ||
		endsWithAny(strings.TrimSuffix(callee, "(Path"), removers) && (after == "" || strings.ContainsAny(after[:1], "),;\n"))
}

var (
	awkPipe     = regexp.MustCompile(`(?:^|[^|])\|&?[ (]*$`)
	awkGetline  = regexp.MustCompile(`^[ )]*\|&? *getline`)
	awkRedirect = regexp.MustCompile(`>[ (]*$`)
	openCall    = regexp.MustCompile(`\bopen\b[^;]*$`)
)

// piped follows a string that awk, Perl or Ruby opens as a pipe or prints to, and reports whether it is one.
func (w *walker) piped(c *Command, before, text, after string) bool {
	var printed stream
	switch c.usual {
	case "awk", "gawk", "mawk":
		switch {
		case awkRedirect.MatchString(before) && strings.HasPrefix(text, "/"):
			w.touch(c, roleWrite, text)
			return true
		case awkPipe.MatchString(before) && w.namesProgram(text, false): // the bar may be in a regular expression
			printed.from = []*Command{c}
		case !awkGetline.MatchString(after):
			return false
		}
	case "perl", "ruby":
		line := strings.Trim(text, "| ")
		if line == strings.TrimSpace(text) || !openCall.MatchString(before) {
			return false
		}
		if strings.HasPrefix(text, "|") {
			printed.from = []*Command{c}
		}
		text = line
	default:
		return false
	}
	w.guessing(c, func() stream { return w.script(text, printed) })
	return true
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
