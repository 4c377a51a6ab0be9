package daemon

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/bdsl-lang/bdsl/daemon/internal/watch"
	"github.com/bdsl-lang/bdsl/inspect/ruling"
	"github.com/bdsl-lang/bdsl/store/saved"
)

// edited makes an edit of the user's folder live, and returns the name by which it can be undone. The caller holds d.ruling.
func (d *Daemon) edited(edit ruling.Edit) (name string) {
	d.reload(&d.user, watch.State(d.read(d.user.Folder)))
	if len(edit) > 0 {
		name = rand.Text()
		d.edits[name] = edit
	}
	return name
}

func (d *Daemon) postUndo(r *http.Request) (any, error) {
	d.ruling.Lock()
	defer d.ruling.Unlock()
	name := r.PathValue("edit")
	if d.edits[name] == nil {
		return nil, &requestError{http.StatusNotFound, "that was undone already, or the daemon has restarted since; change the file in the policy folder"}
	}
	if err := d.editor().Undo(d.edits[name]); err != nil {
		return nil, err
	}
	delete(d.edits, name)
	d.edited(nil)
	return struct{}{}, nil
}

// postRestore does what bdsl undo does.
func (d *Daemon) postRestore(r *http.Request) (any, error) {
	var of struct {
		Call string `json:"call"` // the id of the call that the set must be from; "" for an undo's
	}
	if err := d.readJSON(r, &of); err != nil {
		return nil, err
	}
	files := saved.Store(d.options.StateDir)
	set, err := files.Set(r.PathValue("set"))
	if errors.Is(err, saved.ErrNoSet) || err == nil && set.Call != of.Call {
		return nil, &requestError{http.StatusNotFound, "those files are no longer kept"}
	} else if err != nil {
		return nil, err
	}
	restored, err := files.Restore(context.WithoutCancel(r.Context()), set)
	if err != nil {
		return nil, err
	}
	reply := struct {
		Written     int        `json:"written"`
		Unchanged   int        `json:"unchanged"`
		Failed      []string   `json:"failed,omitempty"`
		Overwritten *saved.Set `json:"overwritten,omitempty"`
	}{Written: len(restored.Written), Unchanged: restored.Unchanged, Overwritten: restored.Overwritten}
	for _, err := range restored.Failed {
		reply.Failed = append(reply.Failed, err.Error())
	}
	return reply, nil
}
