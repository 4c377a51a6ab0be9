package shell

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Exact returns all that tells c from another command in the same folder and behind the same wrappers: its variables,
// its words with their quotes, its redirects and the commands that feed it. It reads as a script, but is only for comparing.
func (c *Command) Exact() string {
	var text strings.Builder
	for _, feed := range slices.Backward(c.Feeds()) {
		if feed.Dir != c.Dir {
			text.WriteString("cd " + feed.quote(feed.Dir) + "; ")
		}
		text.WriteString(feed.alone() + " | ")
	}
	return text.String() + c.alone()
}

// Caller returns the wrapper that starts c, or nil.
func (c *Command) Caller() *Command { return c.caller }

// Callers returns the [Command.Exact] text of each wrapper around c, outermost first.
func (c *Command) Callers() []string {
	if c.caller == nil {
		return nil
	}
	return append(c.caller.Callers(), c.caller.Exact())
}

// Bare reports whether c's name and arguments say all that it is given.
func (c *Command) Bare() bool { return len(c.redirects)+len(c.feeds)+len(c.Input) == 0 }

// Here returns a remote command as it would be if it were typed on its own.
func (c *Command) Here() *Command {
	twin := *c
	twin.Remote, twin.Via, twin.caller = false, nil, nil
	return &twin
}

func (c *Command) alone() string {
	var words []string
	if c.values != nil {
		own, inherited := c.Variables(), map[string]string{}
		if c.caller != nil {
			inherited = c.caller.Variables()
		}
		for _, name := range slices.Sorted(maps.Keys(own)) {
			if value, has := inherited[name]; !has || value != own[name] {
				words = append(words, name+"="+c.quote(own[name]))
			}
		}
	}
	if c.File != "" && programName(c.File) == c.Name {
		words = append(words, c.quote(c.near(c.File)))
	} else if c.Name != "" {
		words = append(words, c.quote(c.Name))
	}
	for _, arg := range c.Args {
		words = append(words, c.quote(arg))
	}
	for _, r := range c.redirects {
		words = append(words, r.operator, c.quote(c.near(r.file)))
	}
	if c.Input != "" {
		words = append(words, "<<<", c.quote(c.Input))
	}
	text := strings.Join(words, " ")
	if c.Unknown && !strings.Contains(text, "$") { // as ${X:-a} is taken for a
		text += " (a guess)"
	}
	return text
}

// A redirect is a file that the shell opens for a command.
type redirect struct{ operator, file string }

// near spells a path from c's folder, if it is in there.
func (c *Command) near(file string) string {
	if below, ok := strings.CutPrefix(file, c.Dir+"/"); ok && path.IsAbs(c.Dir) {
		return "./" + below
	}
	return file
}

// quote keeps one word from reading as two, or a literal $X as a variable.
func (c *Command) quote(word string) string {
	switch {
	case word != "" && !strings.ContainsAny(word, " \t\r\n'\"\\$`&|;<>()#"):
		return word
	case c.Unknown && strings.Contains(word, "$"):
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
