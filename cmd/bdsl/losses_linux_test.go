package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A standing is what git knows of a file.
type standing int

const (
	committed standing = iota
	modified
	staged // new, and in the index alone
	untracked
	ignored
	standings
)

// A madeUpTree is a repository of random files, on disk.
type madeUpTree struct {
	testing.TB
	*rand.Rand
	root  string
	files map[string]standing
	links map[string]string // where those of files that are links lead
}

var madeUpFolders = []string{"docs", "docs/drafts", "src", "field notes"}

func newTree(t testing.TB, random *rand.Rand, root string) *madeUpTree {
	tree := &madeUpTree{t, random, root, map[string]standing{}, map[string]string{}}
	var ignore strings.Builder
	for i := range 6 + random.IntN(10) {
		name := path.Join(pick(random, append(madeUpFolders, ".")), fmt.Sprint(pick(random, []string{"plan", "résumé ", ".draft"}), i, pick(random, []string{".md", ".csv"})))
		if i > 1 && random.IntN(6) == 0 {
			tree.links[name] = tree.plainFile()
			require.NoError(t, os.MkdirAll(filepath.Dir(tree.at(name)), 0o755))
			require.NoError(t, os.Symlink(strings.Repeat("../", strings.Count(name, "/"))+tree.links[name], tree.at(name)))
			tree.files[name] = pick(random, []standing{committed, untracked})
			continue
		}
		tree.write(name)
		if tree.files[name] = standing(random.IntN(int(standings))); tree.files[name] == ignored {
			ignore.WriteString("/" + name + "\n")
		}
	}
	require.NoError(t, os.WriteFile(tree.at(".gitignore"), []byte("/build\n"+ignore.String()), 0o644))
	tree.git("init", "-q", "-b", "topic")
	tree.git(append([]string{"add", ".gitignore"}, tree.where(committed, modified)...)...)
	tree.git("commit", "-q", "-m", "Start")
	tree.git(append([]string{"add", ".gitignore"}, tree.where(staged)...)...)
	for _, name := range tree.where(modified) {
		tree.write(name)
	}
	return tree
}

func pick[T any](random *rand.Rand, among []T) T { return among[random.IntN(len(among))] }

func (t *madeUpTree) at(name string) string { return filepath.Join(t.root, name) }

func (t *madeUpTree) write(name string) {
	text := make([]byte, 8+t.IntN(1<<t.IntN(18)))
	for i := range text {
		text[i] = byte(t.Uint32())
	}
	if t.IntN(25) == 0 {
		text = append(text, "\nDB_PASSWORD=madeUp41x\n"...)
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(t.at(name)), 0o755))
	require.NoError(t, os.WriteFile(t.at(name), text, pick(t.Rand, []os.FileMode{0o644, 0o600, 0o755})))
}

func (t *madeUpTree) git(args ...string) {
	git := exec.Command("git", append([]string{"-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "maintenance.auto=false"}, args...)...)
	git.Dir, git.Env = t.root, []string{"GIT_CONFIG_NOSYSTEM=1"}
	output, err := git.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func (t *madeUpTree) named(keep func(name string) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.files)), func(name string) bool { return !keep(name) })
}

func (t *madeUpTree) where(standings ...standing) []string {
	return t.named(func(name string) bool { return slices.Contains(standings, t.files[name]) })
}

func (t *madeUpTree) plainFile() string {
	return pick(t.Rand, t.named(func(name string) bool { return t.links[name] == "" }))
}

// look describes a file or a link exactly, or says that it is missing.
func (t *madeUpTree) look(name string) string {
	info, err := os.Lstat(t.at(name))
	if err != nil {
		return "missing"
	}
	text, notLink := os.Readlink(t.at(name))
	if notLink != nil {
		content, err := os.ReadFile(t.at(name))
		require.NoError(t, err)
		text = fmt.Sprintf("%x", sha256.Sum256(content))
	}
	return fmt.Sprint(info.Mode(), " ", text)
}

// A loss is a call, which is never run, and the files that it would destroy.
type loss struct {
	tool       string
	input      map[string]any
	files      []string
	overwrites bool // rather than removes them
	unstages   bool // so the index cannot bring them back
}

func (t *madeUpTree) randomLoss() loss {
	shell := func(files []string, format string, args ...any) loss {
		return loss{tool: "Bash", input: map[string]any{"command": fmt.Sprintf(format, args...)}, files: files}
	}
	overwriting := func(l loss) loss {
		l.overwrites = true
		return l
	}
	file, dir := pick(t.Rand, t.named(func(string) bool { return true })), pick(t.Rand, madeUpFolders)
	itself, through := []string{file}, []string{cmp.Or(t.links[file], file)}
	below := func(dir, suffix string) []string {
		return t.named(func(name string) bool { return strings.HasPrefix(name, dir+"/") && strings.HasSuffix(name, suffix) })
	}
	globbed := slices.DeleteFunc(below(dir, ".md"), func(name string) bool { return path.Dir(name) != dir || path.Base(name)[0] == '.' })
	reset := shell(t.where(modified, staged), "git reset --hard")
	reset.unstages = true
	return pick(t.Rand, []loss{
		shell(itself, "rm -f '%s'", file),
		shell(itself, "unlink '%s'", t.at(file)),
		shell(itself, "F='%s'; rm \"$F\"", file),
		shell(itself, "mkdir -p build && mv '%s' build/ && rm -rf build", file),
		shell(below(dir, ""), "rm -rf '%s'", dir),
		shell(below("docs/drafts", ""), "cd docs && rm -r drafts/"),
		shell(globbed, "rm '%s'/*.md", dir),
		shell(below(dir, ".csv"), "find '%s' -name '*.csv' -delete", dir),
		shell(t.where(untracked), "git clean -fd"),
		shell(t.where(untracked, ignored), "git clean -fdx"),
		reset,
		overwriting(shell(t.where(modified), "git checkout -- .")),
		overwriting(shell(t.where(modified), "git restore .")),
		overwriting(shell(itself, "mv .gitignore '%s'", file)),
		overwriting(shell(through, "cp .gitignore '%s'", file)),
		overwriting(shell(through, "echo done > '%s'", file)),
		overwriting(shell(through, "truncate -s 0 '%s'", file)),
		overwriting(loss{tool: "Write", input: map[string]any{"file_path": t.at(file), "content": "done\n"}, files: through}),
	})
}

// suffer does to the files what the call would have done, and returns how those were that git cannot bring back.
func (t *madeUpTree) suffer(l loss) (onlyCopies map[string]string) {
	onlyCopies = map[string]string{}
	for _, name := range l.files {
		if standing := t.files[name]; standing != committed && (standing != staged || l.unstages) {
			onlyCopies[name] = t.look(name)
		}
		require.NoError(t, os.Remove(t.at(name)))
		if l.overwrites {
			require.NoError(t, os.WriteFile(t.at(name), []byte("done\n"), 0o644))
		}
		_ = os.Remove(filepath.Dir(t.at(name))) // if that has emptied it
	}
	return onlyCopies
}
