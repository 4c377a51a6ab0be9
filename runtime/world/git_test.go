package world_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/runtime/world"
)

func (f folder) fact(of func(*world.View, string) (string, error)) string {
	f.Helper()
	return see(f, func(v *world.View) (string, error) { return of(v, f.dir) })
}

func TestBranches(t *testing.T) {
	for _, of := range []func(*world.View, string) (string, error){(*world.View).Root, (*world.View).Branch, (*world.View).Upstream, (*world.View).DefaultBranch} {
		assert.Empty(t, newFolder(t).fact(of))
	}
	r := newRepository(t).git("remote add origin https://dev:word@example.com/a.git").git("remote add fork git@example.com:b.git").publish("release/2")
	r.git("config remote.origin.pushurl https://dev:w^r%d@example.com/a.git")
	assert.Equal(t, []string{"https://example.com/a.git", "git@example.com:b.git"}, see(t, func(v *world.View) ([]string, error) { return v.Remotes(r.dir) }))
	assert.Equal(t, "main", r.fact((*world.View).DefaultBranch))
	assert.Empty(t, r.fact((*world.View).Upstream))
	r.git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release/2").git("checkout -q -b fix/a origin/release/2").git("pack-refs --all")
	assert.Equal(t, "release/2", r.fact((*world.View).DefaultBranch))
	assert.Equal(t, "release/2", r.fact((*world.View).Upstream))
	assert.Equal(t, "fix/a", r.fact((*world.View).Branch))
	assert.Empty(t, r.git("checkout -q --detach").fact((*world.View).Branch))
}

func TestStranded(t *testing.T) {
	r := newRepository(t).publish("main").git("branch merged").git("checkout -q -b pushed").write("a", "1").commit().publish("pushed").
		git("checkout -q -b local").write("a", "2").commit().write("a", "3").commit()
	stranded := func(branches string, kept ...string) int {
		return see(t, func(v *world.View) (int, error) { return v.Stranded(r.dir, strings.Fields(branches), kept) })
	}
	assert.Equal(t, 0, stranded("merged pushed"))
	assert.Equal(t, 2, stranded("local"))
	assert.Equal(t, 3, stranded("local pushed origin/pushed"))
	assert.Equal(t, 1, stranded("HEAD", "HEAD~1"))
	_, err := world.Look(t.Context(), new(world.Observer), func(v *world.View) (int, error) { return v.Stranded(r.dir, []string{"--all"}, nil) })
	require.ErrorIs(t, err, world.ErrUnknown)
	assert.Equal(t, 1, see(t, func(v *world.View) (int, error) { return v.Unmerged(r.dir, "origin/pushed", "origin/main") }))
}

func TestCarried(t *testing.T) {
	r := newFolder(t).write(".gitignore", "ignored\n", "a", "old\n").git("init -q").git("add a")
	carried := func(look func(*world.View) ([]world.Change, error)) (all string) {
		for _, c := range see(t, look) {
			all += strings.TrimPrefix(c.Path, r.dir+"/") + ":" + c.Added + map[bool]string{true: "?"}[c.Unread]
		}
		return all
	}
	staged := func(v *world.View) ([]world.Change, error) { return v.Staged(r.dir) }
	unstaged := func(untracked, forced bool, pathspecs ...string) string {
		return carried(func(v *world.View) ([]world.Change, error) { return v.Unstaged(r.dir, pathspecs, untracked, forced) })
	}
	unpushed := func(v *world.View) ([]world.Change, error) { return v.Unpushed(r.dir, []string{"HEAD"}) }
	assert.Equal(t, "a:old\n", carried(staged))
	r.commit().publish("main").write("a", "old\nstaged\n").git("add a").write("a", "old\nlater\n", "b", "new\n", "ignored", "key\n")
	assert.Equal(t, "a:staged\n", carried(staged))
	assert.Equal(t, "a:later\n", unstaged(false, false))
	assert.Equal(t, "a:later\nb:new\n", unstaged(true, false))
	assert.Equal(t, "ignored:key\n", unstaged(true, true, "i*"))
	assert.Empty(t, carried(unpushed))
	r.commit().git("rm -q b").write("large", strings.Repeat("x", world.MaxText+1)).commit()
	assert.Equal(t, "large:?a:later\nb:new\n", carried(unpushed))
}

func TestSmallFiles(t *testing.T) {
	r := newRepository(t, "same", "1", "edited", "1").link("link", "same").
		write("edited", "2", "large", strings.Repeat("x", world.MaxText+1), "none.yaml", "kind: Config", "kube.yaml", `current-context: "prod" # chosen`)
	for name, want := range map[string]bool{"same": true, "link": true, "edited": false, "large": false, "missing": false, ".": false} {
		assert.Equal(t, want, see(t, func(v *world.View) (bool, error) { return v.Committed(r.path(name)) }), name)
	}
	assert.Equal(t, "1", r.in("link").fact((*world.View).Text))
	_, err := world.Look(t.Context(), new(world.Observer), func(v *world.View) (string, error) { return v.Text(r.path("large")) })
	require.ErrorContains(t, err, "over the limit")
	assert.Equal(t, "prod", see(t, func(v *world.View) (string, error) {
		return v.KubeContext([]string{r.path("missing"), r.path("none.yaml"), r.path("kube.yaml")})
	}))
}
