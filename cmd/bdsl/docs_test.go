//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// blocksOf returns the language and text of each fenced block of a page.
func blocksOf(t *testing.T, page string) (blocks [][2]string) {
	text, err := os.ReadFile(filepath.Join("../..", page))
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, [2]string{match[1], match[2]})
	}
	require.NotEmpty(t, blocks)
	return blocks
}

// Each bdsl block is a whole policy.
func TestPoliciesInDocs(t *testing.T) {
	t.Parallel()
	for _, block := range slices.Concat(blocksOf(t, "docs/language.md"), blocksOf(t, "docs/layers.md"), blocksOf(t, "docs/stops.md"), blocksOf(t, "docs/undo.md"), blocksOf(t, "docs/world.md"), blocksOf(t, "docs/consent.md"), blocksOf(t, "docs/injection.md"), blocksOf(t, "README.md")) {
		if block[0] == "bdsl" {
			dir := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(dir, "policy.bdsl"), []byte(block[1]), 0o600))
			output, err := exec.Command("bdsl", "test", dir).CombinedOutput()
			assert.NoError(t, err, "%s", output)
			assert.NotContains(t, string(output), "warning")
		}
	}
}

func TestReadmeAfterInit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, exec.Command("bdsl", "init", dir).Run())
	for _, block := range blocksOf(t, "README.md") {
		if block[0] == "bdsl" {
			require.NoError(t, os.WriteFile(filepath.Join(dir, "mine.bdsl"), []byte(block[1]), 0o600))
			output, err := exec.Command("bdsl", "test", dir).CombinedOutput()
			assert.NoError(t, err, "%s", output)
		}
	}
}

// The tutorial is followed as written, after bdsl init and beside a daemon. A bdsl block is saved under the name in its
// first line. In a console block, … stands for any output.
func TestTutorial(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	env := []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	require.NoError(t, exec.Command("bdsl", "init", filepath.Join(home, ".config/bdsl")).Run())
	daemon, err := startDaemon(home, filepath.Join(home, ".local/state/bdsl"), env)
	require.NoError(t, err)
	defer daemon.kill()
	for _, block := range blocksOf(t, "docs/tutorial.md") {
		if block[0] == "bdsl" {
			name, _, _ := strings.Cut(strings.TrimPrefix(block[1], "; "), "\n")
			_, err := daemon.save(filepath.Join(home, ".config/bdsl", name), block[1])
			require.NoError(t, err)
			continue
		}
		converse(t, home, env, block[1])
	}
}

func converse(t *testing.T, home string, env []string, console string) {
	for _, exchange := range strings.Split("\n"+console, "\n$ ")[1:] {
		line, want, _ := strings.Cut(exchange, "\n")
		command := exec.Command("sh", "-c", line)
		command.Dir, command.Env = home, env
		got, _ := command.CombinedOutput()
		assert.Regexp(t, "(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), "…", ".*")+`\s*$`, string(got), line)
	}
}

// These pages are followed like the tutorial, and each folder that they write must pass its tests. A sh block needs a host.
func TestGuides(t *testing.T) {
	for _, page := range []string{"packs.md", "recipes.md", "rollout.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			env := []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
			for _, block := range blocksOf(t, "docs/"+page) {
				switch block[0] {
				case "console":
					converse(t, home, env, block[1])
				case "bdsl":
					name, _, _ := strings.Cut(strings.TrimPrefix(block[1], "; "), "\n")
					file := filepath.Join(home, ".config/bdsl", name)
					if below, inHome := strings.CutPrefix(name, "~/"); inHome {
						file = filepath.Join(home, below)
					}
					require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
					require.NoError(t, os.WriteFile(file, []byte(block[1]), 0o600))
					converse(t, home, env, "$ bdsl test "+filepath.Dir(file)+" && echo sound\n… passed, 0 failed…sound")
				}
			}
		})
	}
}
