package shell

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPatchedFiles(t *testing.T) {
	for patch, want := range map[string][]string{
		"diff --git a/x.go b/x.go\n--- a/x.go\n+++ b/x.go\n@@ -1 +1 @@\n--- a comment\n+b\n": {"x.go"},
		"--- /dev/null\r\n+++ b/my notes.md\t\r\n":                                           {"my notes.md"},
		"--- \"a/caf\\303\\251\"\n+++ /dev/null\n":                                           {"café"},
		"+++ \"b/\\056ssh/config\"\n":                                                        {".ssh/config"},
		"diff --git a/run me b/run me\nold mode 100644\nnew mode 100755\n":                   {"run me"},
		"diff --git \"a/t\\tb\" \"b/t\\tb\"\nGIT binary patch\n":                             {"t\tb"},
		"diff --git a/old b/newer\nrename from old\nrename to \"n\\145wer\"\n":               {"old", "newer"},
		"--- .zshrc.orig\t2026-01-01 10:00:00\n+++ .zshrc\t2026-01-02 10:00:00\n":            {".zshrc.orig", ".zshrc"},
		"--- /dev/null\n+++ new/.git/config\n":                                               {"new/.git/config", ".git/config"},
		"--- /etc/hosts\n+++ /etc/hosts\n":                                                   {"/etc/hosts"},
		"*** old\n--- new\n***************\n*** 0 ****\n--- 1 ----\n+ a\n":                   {"old", "new"},
		"@@ -1 +1 @@\n+++ counter\n":                                                         nil,
	} {
		require.Equal(t, want, PatchedFiles(patch), patch)
	}
}

// A file's header is found whatever comes before it.
func FuzzPatchedFiles(f *testing.F) {
	f.Add("*** Begin Patch\n*** Add File: a\n+b", "my notes/é.md")
	f.Fuzz(func(t *testing.T, before, name string) {
		if name != strings.TrimSpace(name) || strings.Contains(name, "\n") {
			return
		}
		headers := plainHeaders
		if !strings.Contains(name, "\t") { // in a diff, a tab ends the name
			headers = slices.Concat(headers, []string{"+++ b/", "--- a/"})
		}
		for _, header := range headers {
			for _, line := range []string{header + name, "\t " + header + name + "\r\n", "\u00a0\f" + header + name + "\n"} {
				require.Contains(t, PatchedFiles(before+"\n"+line), name, "%q", line)
			}
		}
	})
}
