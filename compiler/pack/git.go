package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/safetext"
)

// A pack is a few pages of text.
const (
	maxFiles  = 100
	maxBytes  = 512 << 10
	fetchTime = 2 * time.Minute
)

// check refuses a source that git could take for something else. It may come from a stranger's lock file.
func (p *Pack) check() error {
	switch {
	case regexp.MustCompile(`(?i)^(https?://[^/]*|[\w+.-]+://[^/@]*:[^/]*)@`).MatchString(p.URL): // git takes more than net/url does
		return errors.New("the URL holds a login, which the lock file would keep; use a credential helper or ssh")
	case strings.HasPrefix(p.URL, "-") || regexp.MustCompile(`^[\w+.-]*::|[[:cntrl:]]`).MatchString(p.URL):
		return fmt.Errorf("%q is not an https or ssh URL, or a path", p.URL)
	case !regexp.MustCompile(`^(\w[\w./@+-]*)?$`).MatchString(p.Ref):
		return fmt.Errorf("%q is not a branch, a tag or a commit", p.Ref)
	case p.Path != "" && !fs.ValidPath(p.Path):
		return fmt.Errorf("%q is not a folder within a repository", p.Path)
	}
	return nil
}

// fetch reads the pack's files from git's objects. Nothing is checked out, so no hook, filter or submodule comes into it.
func (p *Pack) fetch(ctx context.Context, terminal bool) error {
	if err := p.check(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "bdsl-pack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	r := &repository{ctx: ctx, dir: dir, terminal: terminal}
	r.git("init", "--quiet", "--bare", "--template=")
	r.git("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--", p.URL, cmp.Or(p.Ref, "HEAD"))
	p.Commit = strings.TrimSpace(string(r.git("rev-parse", "--verify", "FETCH_HEAD^{commit}")))
	p.Files, err = r.policyFiles(p.Commit + ":" + p.Path)
	if err = cmp.Or(r.err, err); err != nil {
		return fmt.Errorf("%s: %w", safetext.Line(p.URL), err)
	}
	return nil
}

// A repository is a scratch one. After its first error it runs nothing.
type repository struct {
	ctx      context.Context
	dir      string
	terminal bool
	err      error
}

func (r *repository) policyFiles(tree string) (map[string][]byte, error) {
	files, total := map[string][]byte{}, 0
	portable := regexp.MustCompile(`^(\w[\w .+-]*/)*\w[\w .+-]*$`)
	for entry := range strings.SplitSeq(string(r.git("ls-tree", "-r", "-z", "--long", tree)), "\x00") {
		var mode, kind, object string
		var size int
		facts, name, _ := strings.Cut(entry, "\t")
		_, _ = fmt.Sscan(facts, &mode, &kind, &object, &size) // a submodule has no size
		isPolicy := strings.EqualFold(path.Ext(name), ".bdsl")
		switch {
		case name == "" || strings.Contains("/"+name, "/."):
		case !strings.HasPrefix(mode, "100") && (isPolicy || path.Ext(name) == ""):
			return nil, fmt.Errorf("%q is a link or a submodule, and a pack may hold neither", name)
		case !isPolicy:
		case !portable.MatchString(name):
			return nil, fmt.Errorf("%q is not a name that every system can store", name)
		case len(files) == maxFiles || size > maxBytes-total:
			return nil, fmt.Errorf("a pack holds at most %d policy files and %d KiB", maxFiles, maxBytes>>10)
		default:
			if text := r.git("cat-file", "blob", object); !compiler.IsBlank(text) {
				files[name], total = text, total+size
			}
		}
	}
	if len(files) == 0 {
		return nil, errors.New("there are no .bdsl files there")
	}
	return files, nil
}

// repositoryVariables would have git work on the repository that bdsl is run from, as in one of its hooks.
var repositoryVariables = []string{"GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE", "GIT_SHALLOW_FILE", "GIT_NAMESPACE"}

// git keeps the user's own settings, which hold their credentials and proxies.
func (r *repository) git(args ...string) []byte {
	if r.err != nil {
		return nil
	}
	cmd := exec.CommandContext(r.ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.WaitDelay = time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
	cmd.Env = append(cmd.Env, "GIT_DIR="+r.dir, "GIT_ALLOW_PROTOCOL=https:ssh:file", "GIT_NO_LAZY_FETCH=1")
	if !r.terminal {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GIT_ASKPASS=", "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force")
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], safetext.Cut(strings.Join(strings.Fields(string(exit.Stderr)), " "), 400))
	}
	if err != nil {
		r.err = cmp.Or(r.ctx.Err(), err)
	}
	return out
}
