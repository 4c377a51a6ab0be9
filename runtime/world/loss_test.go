package world_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/runtime/world"
)

func TestDeletingLosesWhatIsNotCommitted(t *testing.T) {
	r := newRepository(t, ".gitignore", ".env\n/build\n", "src/same", "1", "src/edited", "1", "src/staged", "1", "app/[id]/page", "1", "tools/build/run", "1")
	r.write("src/edited", "2", "src/staged", "2", "src/new", "1", "src/.hidden", "1", "src/empty", "", ".env", "1", "app/[id]/page", "2",
		"build/a.o", "1", "node_modules/a/b", "1", "docs/build/notes", "1", "tools/build/run", "2").git("add src/staged")
	for pattern, want := range map[string]string{
		"src":           "src/.hidden src/edited src/empty src/new src/staged",
		"src/same":      "",
		"src/empty":     "",
		"src/same/x":    "",
		"src/**/**":     "src/.hidden src/edited src/empty src/new src/staged",
		"missing":       "",
		".env":          ".env",
		"src/*e[!m]*":   "src/edited src/new src/staged",
		"s?c/*n":        "",
		"**/*N":         "src/.hidden tools/build/run",
		"app/[id]/page": "app/[id]/page",
		"build":         "",
		"build/a.o":     "",
		"node_modules":  "",
		"docs":          "docs/build/notes",
		"tools":         "tools/build/run",
	} {
		assert.Equal(t, want, r.deleted(pattern), pattern)
	}
}

func TestOutsideARepositoryEveryFileIsTheOnlyCopy(t *testing.T) {
	f := newFolder(t).write("a/b", "12", "a/build/c", "1")
	assert.Equal(t, world.Loss{Files: []string{f.path("a/b")}, Bytes: 2}, see(t, func(v *world.View) (world.Loss, error) { return v.Deleted(f.dir, rebuilt) }))
	assert.Equal(t, "a/b", f.write(".git", "no repository").deleted("a/b"))
}

func TestEveryFormatOfRepository(t *testing.T) {
	for _, format := range [][]string{
		{"init -q", "gc -q"},
		{"init -q --object-format=sha256", "pack-refs --all"},
		{"init -q", "update-index --index-version 4"},
		{"init -q", "update-index --split-index"},
		{"init -q", "sparse-checkout set --sparse-index d"},
		{"init -q", "update-index --assume-unchanged d/edited"},
		{"init -q", "checkout -q --detach"},
	} {
		r := newFolder(t).write("d/same", "1", "d/edited", "1", "e/other", "1").git(format[0]).commit().git(format[1]).write("d/edited", "2")
		assert.Equal(t, "d/edited", r.deleted("d"), format)
		assert.Equal(t, "d/edited", r.discarded(), format)
	}
	unborn := newFolder(t).write("a", "1", "b", "1").git("init -q").git("add a")
	assert.Equal(t, "a b", unborn.deleted("*"))
	assert.Equal(t, "a", unborn.discarded())
}

func TestLineEndsAreNoLoss(t *testing.T) {
	r := newRepository(t, ".gitattributes", "*.txt text eol=crlf\n", "a.txt", "1\r\n", "b.txt", "1\r\n", "binary", "\x00\n")
	assert.Equal(t, "b.txt binary", r.write("b.txt", "2\r\n", "binary", "\x00\r\n").deleted("*"))
}

func TestLinks(t *testing.T) {
	r := newRepository(t).write("real/notes", "1", "d/new", "1").link("to-folder", "real").link("to-file", "real/notes").
		link("d/out", "../real").link("dangling", "real/none/yet").link("loop", "loop")
	for pattern, want := range map[string]string{
		"to-folder": "to-folder", "to-file": "to-file", "loop": "loop", "d": "d/new d/out",
		"to-folder/": "real/notes", "to-folder/*": "real/notes", "d/out/../real/notes": "real/notes",
	} {
		assert.Equal(t, want, r.deleted(pattern), pattern)
	}
	assert.Equal(t, "real/notes", r.lost(func(v *world.View) (world.Loss, error) { return v.Overwritten(r.path("to-*"), nil) }))
	assert.Equal(t, r.path("real/none/yet/x"), see(t, func(v *world.View) (string, error) { return v.Leads(r.path("dangling/x")) }))
	_, err := world.Look(t.Context(), new(world.Observer), func(v *world.View) (string, error) { return v.Leads(r.path("loop")) })
	require.Error(t, err)
	assert.Empty(t, r.commit().deleted("d"))
}

func TestARepositoryIsLostWithItsHistory(t *testing.T) {
	r := newRepository(t)
	inner := r.in("vendor/lib").init("a", "1").write("new", "1")
	assert.Empty(t, r.deleted("vendor/lib/a"))
	assert.Subset(t, see(t, func(v *world.View) (world.Loss, error) { return v.Deleted(r.path("vendor"), nil) }).Files,
		[]string{inner.path("a"), inner.path("new"), inner.path(".git/HEAD")})
	inner.publish("main")
	assert.Equal(t, "vendor/lib/new", r.deleted("vendor"))
	inner.git("stash -q -u")
	assert.Contains(t, r.deleted("vendor"), "vendor/lib/.git/refs/stash")
}

func TestWorktreesAndSubmodules(t *testing.T) {
	library := newRepository(t, "same", "1", "edited", "1")
	r := newRepository(t, "same", "1", "edited", "1").git("worktree add -q -b topic trees/one").git("submodule -q add", library.dir, "lib").git("commit -q -m Add")
	assert.Empty(t, r.deleted("[lt]*"))
	r.write("trees/one/edited", "2", "lib/edited", "2")
	assert.Equal(t, "lib/edited trees/one/edited", r.deleted("[lt]*"))
	assert.Equal(t, "lib/edited", r.discarded())
	assert.Equal(t, "edited", r.in("trees/one").discarded())
	assert.Equal(t, "topic", see(t, func(v *world.View) (string, error) { return v.Branch(r.path("trees/one")) }))
	assert.Equal(t, r.path("lib"), see(t, func(v *world.View) (string, error) { return v.Root(r.path("lib/none")) }))
}

func TestDiscarding(t *testing.T) {
	r := newRepository(t, "same", "1", "a", "1", "d/b.go", "1", "gone", "1").git("checkout -q -b other").write("theirs", "1").commit().git("checkout -q main")
	require.NoError(t, os.Remove(r.path("gone")))
	assert.Empty(t, r.write("same", "1", "untracked", "1", "theirs", "2").discarded())
	r.write("a", "2", "d/b.go", "2", "d/added", "1").git("add d/added")
	assert.Equal(t, "a d/added d/b.go", r.discarded())
	assert.Equal(t, "a d/added d/b.go theirs", r.discarded("other", ":/"))
	assert.Equal(t, "a d/added d/b.go theirs", r.discarded("-", ":/"))
	assert.Empty(t, r.discarded("other"))
	assert.Equal(t, "a", r.discarded("HEAD", "a", "same"))
	assert.Equal(t, "d/b.go", r.discarded("*.go"))
	assert.Equal(t, "added b.go", r.in("d").discarded("."))
	assert.Empty(t, r.discarded("--output=x"))
}

func TestDiscardingRemovesWhatStandsWhereAFolderBelongs(t *testing.T) {
	r := newRepository(t, "file/d/a", "1", "link/a", "1", "folder", "1")
	for _, name := range []string{"file", "link", "folder"} {
		require.NoError(t, os.RemoveAll(r.path(name)))
	}
	r.write("file", "2", "folder/new", "2", "elsewhere/a", "2").link("link", "elsewhere")
	assert.Equal(t, "file folder/new link", r.discarded())
}

func TestCleaning(t *testing.T) {
	r := newRepository(t, ".gitignore", ".env\nbuild\n", "a", "1").write("a", "2", "d/new", "1", "d/.env", "1", "top", "1", "build/a.o", "1")
	assert.Equal(t, "d/new top", r.cleaned(true, false))
	assert.Equal(t, "d/.env d/new top", r.cleaned(true, true))
	assert.Equal(t, "d/.env", r.cleaned(false, true))
	assert.Equal(t, "top", r.cleaned(true, true, "t*"))
	assert.Equal(t, "new", r.in("d").cleaned(true, false))
}

func TestCopyingOver(t *testing.T) {
	f := newFolder(t).write("from/a", "1", "from/d/b", "1", "to/a", "2", "to/other", "2", "to/d/b", "2", "to/from/a", "2")
	for _, c := range [][3]string{
		{"from/a", "to/other", "to/other"}, {"from/a", "to", "to/a"}, {"from/a", "to/new", ""},
		{"from", "to", "to/from/a"}, {"from/.", "to", "to/a to/d/b"}, {"from/*", "to", "to/a to/d/b"}, {"from/", "to", "to/a to/d/b to/from/a"},
	} {
		assert.Equal(t, c[2], f.lost(func(v *world.View) (world.Loss, error) { return v.CopiedOver(f.path(c[0]), f.path(c[1]), nil) }), c)
	}
}

func TestTooManyToList(t *testing.T) {
	f := newFolder(t).write("a", "1")
	for i := range world.MaxLost {
		require.NoError(t, os.Link(f.path("a"), f.path(fmt.Sprint(i))))
	}
	assert.True(t, see(t, func(v *world.View) (world.Loss, error) { return v.Deleted(f.dir, nil) }).More)
}
