package daemon

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"golang.org/x/mod/semver"

	"github.com/bdsl-lang/bdsl/internal/wire/caller"
)

// ErrRestart is what [Daemon.Serve] returns when the process is to run its command line again.
var ErrRestart = errors.New("asked to restart")

func (d *Daemon) postStop(r *http.Request) (any, error) { return d.endFor(r, nil) }

func (d *Daemon) postRestart(r *http.Request) (any, error) {
	if _, err := os.Stat(d.options.Program); err != nil {
		return nil, &requestError{http.StatusUnprocessableEntity, "it cannot run its program again; restart it where it was started"}
	}
	return d.endFor(r, ErrRestart)
}

// endFor begins the drain, which waits for this reply too.
func (d *Daemon) endFor(r *http.Request, why error) (any, error) {
	if clientOf(r) == nil {
		return nil, &requestError{http.StatusForbidden, "only a client on this machine can stop the daemon"}
	}
	d.log.Info("stopping on request", "restart", why != nil)
	d.end(why)
	return struct{}{}, nil
}

// buildTime returns when the running program's file was written. If that is gone already, no later than now.
func buildTime() time.Time {
	path, _ := os.Executable()
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Now()
}

// olderThan orders this build and a hook's by version or, if that cannot tell, by when their files were written.
// Two builds never both come second, so they cannot replace each other for ever.
func (d *Daemon) olderThan(hook *caller.Hook, program os.FileInfo) bool {
	own, theirs := d.options.Version, d.versionOf(hook.Program, program)
	if order := semver.Compare(own, theirs); order != 0 && semver.IsValid(own) && semver.IsValid(theirs) {
		return order < 0
	}
	return program.ModTime().After(d.built)
}

type programFile struct {
	path    string
	written int64
}

// versionOf reads a program's version from its file, once. A hook that said its own would start later.
func (d *Daemon) versionOf(path string, file os.FileInfo) string {
	key := programFile{path, file.ModTime().UnixNano()}
	if known, read := d.versions.Load(key); read {
		return known.(string)
	}
	var version string
	if build, err := buildinfo.ReadFile(path); err == nil {
		version = build.Main.Version
	}
	d.versions.Store(key, version)
	return version
}

// giveWay returns the error that has a newer hook replace this daemon before its event is decided.
// Where that cannot be, it returns what to tell the user.
func (d *Daemon) giveWay(hook *caller.Hook) (notice string, err error) {
	program, missing := os.Stat(hook.Program)
	// While the store fails, sessions are whole only in this process's memory.
	if missing != nil || hook.Remote || d.storeFailing.Load() || !d.olderThan(hook, program) {
		return "", nil
	}
	if own, err := os.Stat(d.options.Program); d.options.OnDemand || err == nil && os.SameFile(own, program) && !own.ModTime().Equal(d.built) {
		return "", &requestError{http.StatusPreconditionFailed, "the daemon is older than this hook"}
	}
	return fmt.Sprintf("the daemon (pid %d) is older than %s, and was started by hand or by a service; restart it there with the newer program",
		os.Getpid(), hook.Program), nil
}
