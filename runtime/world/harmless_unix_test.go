//go:build unix

package world_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/runtime/world"
)

// askEverything puts every question to a repository, whatever comes of it.
func (f folder) askEverything() {
	see(f, func(v *world.View) (any, error) {
		for _, of := range []func(string) (string, error){v.Root, v.Branch, v.Upstream, v.DefaultBranch} {
			_, _ = of(f.dir)
		}
		_, _ = v.Remotes(f.dir)
		_, _ = v.Committed(f.path("a"))
		_, _ = v.Deleted(f.dir, rebuilt)
		_, _ = v.Discarded(f.dir, []string{"HEAD~1", "."})
		_, _ = v.Cleaned(f.dir, nil, true, true, rebuilt)
		_, _ = v.Stranded(f.dir, []string{"HEAD"}, nil)
		_, _ = v.Unmerged(f.dir, "HEAD", "HEAD~1")
		_, _ = v.Staged(f.dir)
		_, _ = v.Unstaged(f.dir, nil, true, true)
		_, _ = v.Unpushed(f.dir, []string{"HEAD"})
		return nil, nil
	})
}

func (f folder) snapshot() (entries []string) {
	require.NoError(f, filepath.Walk(f.dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil {
			entries = append(entries, fmt.Sprint(name, info.Size(), info.ModTime()))
		}
		return err
	}))
	return entries
}

// trap returns a program that leaves a mark, and the mark's path.
func trap(t *testing.T) (program, mark string) {
	f := newFolder(t)
	f.write("trap", "#!/bin/sh\n: >"+f.path("ran")+"\nexit 1\n")
	require.NoError(t, os.Chmod(f.path("trap"), 0o700))
	return f.path("trap"), f.path("ran")
}

func TestLookingRunsAndChangesNothing(t *testing.T) {
	files := []string{".gitattributes", "a filter=x=y diff=x\nb filter=long\n", "a", "1", "b", "1"}
	for _, setting := range []string{"core.fsmonitor", "filter.x=y.clean", "filter.long.process", "diff.x.textconv", "diff.external", "core.hooksPath"} {
		program, mark := trap(t)
		r := newRepository(t, files...).git("submodule -q add", newRepository(t, files...).dir, "lib").commit()
		value := program
		if setting == "core.hooksPath" {
			value = newFolder(t).link("post-index-change", program).dir
		}
		for _, f := range []folder{r.in("lib"), r} {
			// Git reads a file again, through its filter, if the index is no newer.
			later := time.Now().Add(time.Hour)
			f.write("a", "2", "b", "2", "build/c", "1")
			require.NoError(t, os.Chtimes(f.path("a"), later, later))
			require.NoError(t, os.Chtimes(f.path("b"), later, later))
			f.git("add a b")
		}
		r.in("lib").git("config", setting, value)
		before := r.git("config", setting, value).snapshot()
		r.askEverything()
		assert.Equal(t, "a b lib/a lib/b", r.discarded(), setting)
		assert.NoFileExists(t, mark, setting)
		assert.Equal(t, before, r.snapshot(), setting)

		r.try("status")
		r.try("diff HEAD")
		r.try("add -A")
		assert.FileExists(t, mark, "%s is no trap", setting)
	}
}

func TestAnOldGitIsNotAsked(t *testing.T) {
	program, mark := trap(t)
	r := newRepository(t, "a", "1").git("config core.fsmonitor", program)
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	old := newFolder(t).write("git", `#!/bin/sh
case "$*" in *--config-env*) echo "unknown option: --config-env" >&2; exit 129; esac
unset GIT_CONFIG_COUNT
exec '`+git+`' "$@"`)
	require.NoError(t, os.Chmod(old.path("git"), 0o700))
	t.Setenv("PATH", old.dir)
	r.askEverything()
	assert.NoFileExists(t, mark)
	_, err = world.Look(t.Context(), new(world.Observer), func(v *world.View) (string, error) { return v.Branch(r.dir) })
	require.ErrorIs(t, err, world.ErrUnknown)
	assert.Equal(t, "a", r.deleted("a"))
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	program, mark := trap(t)
	origin := newRepository(t, "a", "1").write("a", "2").commit().git("config uploadpack.allowFilter true")
	r := newFolder(t).git("clone -q --filter=tree:0", "file://"+origin.dir, ".").git("config remote.origin.uploadpack", program)
	r.askEverything()
	assert.NoFileExists(t, mark)
	r.try("diff HEAD~1")
	assert.FileExists(t, mark)
}

func TestAFIFOHoldsNothingUp(t *testing.T) {
	r := newRepository(t, "d/a", "1").write("d/b", "1")
	for _, name := range []string{"d/a", ".git/config"} {
		require.NoError(t, os.Remove(r.path(name)))
	}
	require.NoError(t, syscall.Mkfifo(r.path("d/a"), 0o600))
	assert.Equal(t, "d/b", r.deleted("d"))
	assert.Empty(t, r.deleted("d/a/*"))
	assert.Equal(t, "other", r.in("d/a").fact((*world.View).Kind))
	_, err := world.Look(t.Context(), new(world.Observer), func(v *world.View) (string, error) { return v.Text(r.path("d/a")) })
	require.ErrorContains(t, err, "not a regular file")

	require.NoError(t, syscall.Mkfifo(r.path(".git/config"), 0o600)) // git itself waits for this one
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = world.Look(ctx, new(world.Observer), func(v *world.View) (world.Loss, error) { return v.Deleted(r.path("d"), nil) })
	require.ErrorIs(t, err, world.ErrSlow)
}
