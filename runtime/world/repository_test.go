package world_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/runtime/world"
)

// A folder is a scratch folder in which a test runs real git.
type folder struct {
	testing.TB
	dir string
}

func newFolder(t testing.TB) folder {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return folder{t, filepath.ToSlash(dir)}
}

// newRepository commits files, given as names and texts in turn, on the branch main.
func newRepository(t testing.TB, files ...string) folder { return newFolder(t).init(files...) }

func (f folder) init(files ...string) folder {
	f.write(files...).git("init -q -b main")
	return f.commit()
}

func (f folder) commit() folder { return f.git("add -A").git("commit -q --allow-empty -m Change") }

// publish leaves things as a push of the current branch would.
func (f folder) publish(branch string) folder {
	return f.git("update-ref refs/remotes/origin/" + branch + " HEAD")
}

func (f folder) in(name string) folder { return folder{f.TB, f.path(name)} }

func (f folder) path(name string) string { return f.dir + "/" + name }

func (f folder) write(files ...string) folder {
	for i := 0; i < len(files); i += 2 {
		require.NoError(f, os.MkdirAll(filepath.Dir(f.path(files[i])), 0o700))
		require.NoError(f, os.WriteFile(f.path(files[i]), []byte(files[i+1]), 0o600))
	}
	return f
}

func (f folder) link(name, target string) folder {
	require.NoError(f, os.Symlink(target, f.path(name)))
	return f
}

func (f folder) git(words string, more ...string) folder {
	f.Helper()
	out, err := f.command(words, more...).CombinedOutput()
	require.NoError(f, err, "%s", out)
	return f
}

// try runs git, which may fail.
func (f folder) try(words string) { _ = f.command(words).Run() }

func (f folder) command(words string, more ...string) *exec.Cmd {
	settings := "-c user.name=Dev -c user.email=dev@example.com -c protocol.file.allow=always -c maintenance.auto=false "
	cmd := exec.CommandContext(f.Context(), "git", append(strings.Fields(settings+words), more...)...)
	cmd.Dir, cmd.Env = f.dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func see[T any](t testing.TB, look func(*world.View) (T, error)) T {
	t.Helper()
	seen, err := world.Look(t.Context(), new(world.Observer), look)
	require.NoError(t, err)
	return seen
}

// lost returns the files of a loss by their paths from f, with spaces between.
func (f folder) lost(look func(*world.View) (world.Loss, error)) string {
	f.Helper()
	return strings.ReplaceAll(strings.Join(see(f, look).Files, " "), f.dir+"/", "")
}

func rebuilt(name string, standing world.Standing) bool {
	name = "/" + name + "/"
	return strings.Contains(name, "/node_modules/") || standing != world.Untracked && strings.Contains(name, "/build/")
}

func (f folder) deleted(pattern string) string {
	f.Helper()
	return f.lost(func(v *world.View) (world.Loss, error) { return v.Deleted(f.path(pattern), rebuilt) })
}

func (f folder) discarded(operands ...string) string {
	f.Helper()
	if operands == nil {
		operands = []string{":/"}
	}
	return f.lost(func(v *world.View) (world.Loss, error) { return v.Discarded(f.dir, operands) })
}

func (f folder) cleaned(unignored, ignored bool, pathspecs ...string) string {
	f.Helper()
	return f.lost(func(v *world.View) (world.Loss, error) {
		return v.Cleaned(f.dir, pathspecs, unignored, ignored, rebuilt)
	})
}
