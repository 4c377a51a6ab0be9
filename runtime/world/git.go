package world

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"
	"time"
)

// A repository is a working tree, asked about through git's plumbing.
type repository struct {
	*View
	root     string
	filters  []string // the names of its settings for them, once it is disarmed
	disarmed bool

	listings int  // of parts of HEAD, so far
	head     tree // all of it, after many of those
}

// repository returns the innermost repository that holds a real path, or nil.
func (v *View) repository(dir string) *repository {
	r, known := v.repositories[dir]
	if known {
		return r
	}
	if _, err := os.Lstat(path.Join(dir, ".git")); err == nil {
		r = &repository{View: v, root: dir}
	} else if parent := path.Dir(dir); parent != dir && parent != "." {
		r = v.repository(parent)
	}
	if v.repositories == nil {
		v.repositories = map[string]*repository{}
	}
	v.repositories[dir] = r
	return r
}

// workingIn returns the repository that git would use in dir, and the real path of dir.
func (v *View) workingIn(dir string) (*repository, string, error) {
	dir, err := v.Leads(dir)
	if err != nil {
		return nil, "", err
	}
	r := v.repository(dir)
	if r == nil {
		return nil, "", errNoRepository
	}
	return r, dir, nil
}

// The call may make one before it runs git.
var errNoRepository = fmt.Errorf("the repository %w", ErrUnknown)

var errNoGit = fmt.Errorf("without git 2.31 or later, what git has %w", ErrUnknown)

// git runs a command in dir, and returns its output. Only plumbing is safe here, and whatever
// compares the working tree needs [repository.disarm] first.
func (r *repository) git(dir, input string, args ...string) (string, error) {
	// Git enters the folder itself: until a child has started, Go can neither kill it nor collect garbage.
	// A git too old for --config-env refuses it, where it would pass over settings in the environment.
	options := []string{"-C", dir, "--config-env=core.hooksPath=NOWHERE", "--config-env=core.fsmonitor=NOTHING"}
	for _, filter := range r.filters {
		options = append(options, "--config-env="+filter+"=NOTHING")
	}
	cmd := exec.CommandContext(r.ctx, "git", append(options, args...)...)
	cmd.WaitDelay = time.Second
	cmd.Env = []string{
		"GIT_DIR=" + path.Join(r.root, ".git"), "GIT_WORK_TREE=" + r.root,
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C",
		// A partial clone fetches what it lacks, through a program that its configuration names.
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=",
		"NOWHERE=" + os.DevNull, "NOTHING=",
	}
	for _, name := range []string{"PATH", "HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if exit.ExitCode() == 1 && len(exit.Stderr) == 0 { // its way to say that it found nothing
			return string(out), nil
		}
		if bytes.HasPrefix(exit.Stderr, []byte("fatal: not a git repository")) {
			return "", errNoRepository
		}
		if bytes.HasPrefix(bytes.ToLower(exit.Stderr), []byte("unknown option: --config-env")) {
			return "", errNoGit
		}
		complaint, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		err = fmt.Errorf("git %s: %s", args[0], cmp.Or(string(complaint), exit.String()))
	} else if errors.Is(err, exec.ErrNotFound) {
		err = errNoGit
	}
	return string(out), err
}

// records is git for a command whose output is ended by NULs.
func (r *repository) records(dir, input string, args ...string) ([]string, error) {
	out, err := r.git(dir, input, args...)
	records := strings.Split(out, "\x00")
	return records[:len(records)-1], err
}

// config returns the settings whose names match a regular expression, in order.
func (r *repository) config(names string) (settings [][2]string, err error) {
	records, err := r.records(r.root, "", "config", "-z", "--get-regexp", names)
	for _, record := range records {
		name, value, _ := strings.Cut(record, "\n")
		settings = append(settings, [2]string{name, value})
	}
	return settings, err
}

// disarm turns off every filter, which git would run on a file that is as new as the index.
func (r *repository) disarm() error {
	if r.disarmed {
		return nil
	}
	filters, err := r.config(`^filter\.`)
	r.disarmed = err == nil
	for _, filter := range filters {
		r.filters = append(r.filters, filter[0])
	}
	return err
}

// commit returns the id of the commit that a revision names, or "".
func (r *repository) commit(revision string) (string, error) {
	if strings.HasPrefix(revision, ":") { // a pathspec such as :/, which here would search every message
		return "", nil
	}
	id, err := r.git(r.root, "", "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	return strings.TrimSpace(id), err
}

// ignored returns those of some paths that the repository's ignore files match.
func (r *repository) ignored(files []string) (map[string]bool, error) {
	matched, err := r.records(r.root, strings.Join(files, "\x00"), "check-ignore", "--no-index", "-z", "--stdin")
	ignored := map[string]bool{}
	for _, file := range matched {
		ignored[file] = true
	}
	return ignored, err
}
