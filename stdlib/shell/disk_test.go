package shell

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A sameEverywhere is a disk on which every file in /app has one text.
type sameEverywhere string

func (text sameEverywhere) Text(file string) (string, error) {
	if !strings.HasPrefix(file, "/app/") {
		return "", fs.ErrNotExist
	}
	return string(text), nil
}

func (sameEverywhere) Committed(string) bool   { return true }
func (sameEverywhere) Folders(string) []string { return []string{"a", "b"} }

// No makefile, package.json or script hides the command that comes after the one that runs it.
func FuzzFollow(f *testing.F) {
	f.Add("A = $(shell cat list)\nall: a\n\tcd sub && $(MAKE) -C .. b\nb:\n\trm -r $(A)\n")
	f.Add(`{"name": "a", "workspaces": ["*/b"], "scripts": {"prebuild": "sh x.sh", "build": "npm run build -- -x; make"}}`)
	f.Add("#!/bin/sh\nf() { . ./other; }\necho 'rm $1' >y.sh; trap f EXIT; for a in *; do sh y.sh \"$a\"; done; exit\n")
	m, err := NewManual([]string{
		"rm DELETE...", "cat READ...", "echo TEXT...", "trap TRAP TEXT...", "sh -c SCRIPT", "sh|. SOURCE",
		"make -C=DIR -f=MAKEFILE GOAL...", "make MAKES", "npm -w=WORKSPACE", "npm run TASK ARG...",
	})
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		for _, runner := range []string{"make", "npm run build", "npm -w a run build", "sh x.sh a"} {
			commands := Follow(m.Parse(runner+"; rm last", "/app", "/home/dev"), sameEverywhere(text))
			require.True(t, slices.ContainsFunc(commands, func(c *Command) bool {
				return c.Problem != "" || c.Name == "rm" && slices.Equal(c.Writes, []string{"/app/last"})
			}), runner)
			for i, c := range commands {
				require.Subset(t, c.Paths, c.Writes)
				require.LessOrEqual(t, len(Alone(commands, i)), max(len(c.Source()), len(c.String())))
			}
		}
	})
}
