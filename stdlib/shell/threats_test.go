package shell

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parseWithFileCommands(t *testing.T, script string) []*Command {
	manual, err := NewManual([]string{
		"rm DELETE...", "mv MOVE... INTO", "cp|ln READ... INTO", "tee -a WRITE...", "tee REPLACE...", "find -delete DELETE...",
		"xargs EACH", "env COMMAND", "cd PATH",
	})
	require.NoError(t, err)
	return manual.Parse(script, "/p", "/h")
}

func TestThreats(t *testing.T) {
	for script, want := range map[string]string{
		"rm a ~/b l/ l/../c 'e/$d'":          "-/p/a -/h/b -/p/l/ -/p/l/../c -/p/e/$d",
		"x >a 2>/dev/null >>b; ":             "/p/a",
		"tee a":                              "/p/a",
		"tee -a a":                           "",
		"cp a b d":                           "/p/d</p/a /p/d</p/b",
		"mv a /dev/null":                     "-/p/a",
		"find d -delete":                     "-/p/d/**",
		"find d -mtime 1 -delete":            "-/p/d/**/**",
		"rm $X a/$(x)":                       "-$X? -/p/a/$(…)?",
		"x | xargs rm":                       "-/p/{}?",
		"cd a/$X; rm b":                      "-/p/a/$X/b?",
		"mv a d/ && rm d":                    "-/p/d -/p/a",
		"mv a d/ && rm d/other":              "-/p/d/other",
		"mv *.md d/ && rm d/a.md":            "-/p/d/a.md -/p/*.md",
		"mv a b && mv b c && rm c/x":         "-/p/c/x -/p/b/x -/p/a/x",
		"mv a b && rm a":                     "",
		"mv a b; rm a":                       "-/p/a",
		"if x; then mv a b; fi && rm a":      "-/p/a",
		"mv a out && mv b out":               "/p/out</p/b /p/a|/p/out /p/a/b",
		"mv a out/ && mv b out/":             "/p/out/</p/b",
		"ln -s /h/docs l && rm l":            "-/p/l",
		"ln -s /h/docs l && rm l/":           "-/p/l/ -/h/docs",
		"ln -s /h/notes l && echo a >l":      "/p/l /h/notes|/p/l",
		"mv $X d/ && rm d":                   "-/p/d -$X?",
		"mv a d/ && find . -mtime 1 -delete": "-/p/**/** -/p/a",
	} {
		commands := parseWithFileCommands(t, script)
		var got []string
		for _, threat := range commands[len(commands)-1].Threats() {
			text := threat.Path
			for mark, has := range map[string]bool{"<" + threat.Source: threat.Source != "", "|" + threat.Unless: threat.Unless != "", "?": threat.Unresolved} {
				if has {
					text += mark
				}
			}
			if threat.Deletes {
				text = "-" + text
			}
			got = append(got, text)
		}
		assert.Equal(t, want, strings.Join(got, " "), script)
	}
}

func TestOperatorsAndVariables(t *testing.T) {
	var got []string
	for _, c := range parseWithFileCommands(t, "a && A=1 b || c | d; B=2; (B=3; e) & env C=$B f") {
		got = append(got, fmt.Sprint(c.Operator, c.Name, c.Variables()))
	}
	assert.Equal(t, []string{"amap[]", "&&bmap[A:1]", "||cmap[]", "|dmap[]", ";emap[B:3]", "&envmap[B:2]", "&fmap[B:2 C:2]"}, got)
}
