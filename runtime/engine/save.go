package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A Saver keeps the files that calls are about to destroy.
type Saver interface {
	// SaveBefore returns once what is at the paths is durable, or ctx is done. An error means that something
	// was not saved, though the rest may have been. If nothing was, there is no [wire.Saved].
	SaveBefore(ctx context.Context, call *wire.Event, paths []string, limits policy.SaveLimits) (*wire.Saved, error)
}

var (
	errNoSaver   = errors.New("there is no state folder to save files in")
	errElsewhere = errors.New("the call's folder is not on this machine")
	errNoInputs  = errors.New("--no-inputs is set")
)

// save is the step after a call's verdict. It saves what the policy names, also before an ask, which the user
// may approve. If that fails, the call is decided again, and the rules with :unless-saved count.
func (t *turn) save() {
	if t.event.Type != wire.Call || t.repeated || t.reply.Action == wire.Block || t.unasked() || t.event.Exceeded != "" || bool(t.event.Secondhand) {
		return
	}
	d := t.policy.ToolCall
	var trace policy.Trace
	if t.saves || t.change.Excused { // a block ends the search for rules, so some may have been missed
		trace = t.match(d, true)
	}
	var err error
	if t.reply.Save, err = t.policy.Saving.Paths(t.frame, trace); len(t.reply.Save) > 0 {
		err = cmp.Or(t.saveFiles(t.reply.Save), err)
	}
	if saved, redrafts := t.reply.Saved, t.draft(); saved != nil && !redrafts {
		t.reply.Notice = fmt.Sprintf("Saved %s that this call would destroy; to restore, run: bdsl undo %s", page.Count(saved.Files, "file"), saved.Name)
	}
	if err == nil || t.reply.Save == nil && t.reply.Cause == wire.CauseError { // the reason has it already
		return
	}
	unsaved := "Not all could be saved first: " + strings.TrimSuffix(err.Error(), ".") + "."
	if trace.Saves && !t.change.Excused {
		t.decideUnsaved(d)
	}
	if t.reply.Action == wire.Proceed {
		t.reply.Notice = strings.TrimSpace(t.sentence(unsaved) + " " + t.reply.Notice)
	} else {
		t.reply.Reason += " " + t.sentence(unsaved)
	}
}

// draft notes the paths that the call writes whole, and reports whether it destroys nothing but the session's own
// earlier drafts of them. That is no news to the user. They are saved all the same, as somebody may have edited them.
func (t *turn) draft() (redrafts bool) {
	paths, _ := cellib.StringsOf(t.frame.Eval(t.policy.Saving.Drafts).CEL()) // a failure only costs a notice
	if len(paths) == 0 {
		return false
	}
	others := len(t.reply.Save)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if hash := t.scope.Hasher.Pair("draft", path); !slices.Contains(t.past.Drafts, hash) {
			t.change.Drafted = append(t.change.Drafted, hash)
		} else if slices.Contains(t.reply.Save, path) {
			others--
		}
	}
	return others == 0
}

// decideUnsaved lets the rules that saving would have lifted count, if that makes the verdict stricter.
func (t *turn) decideUnsaved(d *policy.Decision) {
	before := t.reply
	t.reply, t.scope.Unsaved = wire.Reply{Managed: before.Managed, Save: before.Save, Saved: before.Saved, Notice: before.Notice}, true
	t.frame.Aside(func() { t.decide(d) })
	// Where a belief had asked already, the rule says better what would be lost.
	explains := t.reply.Action == before.Action && t.reply.Rule != "" && before.EU != nil && before.Rule == ""
	if !explains && !stricter(d, &t.reply, &before) {
		t.reply = before
	}
}

func (t *turn) saveFiles(paths []string) error {
	limits, err := t.policy.Saving.Limits(t.frame, t.policy.Secrets)
	obstacle := t.frame.Eval(t.policy.Saving.Obstacle)
	if err := cmp.Or(err, failure(obstacle)); err != nil {
		return err
	} else if why := cmp.Or(t.event.Unsaved, obstacle.Text()); why != "" {
		return errors.New(why)
	}
	if t.options.Frozen || t.options.Offline || t.event.Shadow {
		return foreseeSaving(paths, limits)
	}
	switch {
	case t.options.OmitInputs:
		err = errNoInputs
	case t.options.Saver == nil:
		err = errNoSaver
	case !t.scope.SharesDisk():
		err = errElsewhere
	default:
		ctx, cancel := context.WithTimeout(t.deadline.Context(), limits.Wait)
		defer cancel()
		call := &wire.Event{Session: t.event.Session, ID: t.event.ID, Root: cmp.Or(t.event.Root, t.past.Root), Cwd: cmp.Or(t.event.Cwd, t.past.Cwd)}
		t.reply.Saved, err = t.options.Saver.SaveBefore(ctx, call, paths, limits)
	}
	if err != nil {
		t.unsaved = t.sentence(err.Error())
	}
	return err
}

// foreseeSaving stands in where nothing is to be saved, and fails as far as names alone can tell.
func foreseeSaving(paths []string, limits policy.SaveLimits) error {
	for _, path := range paths {
		if !filepath.IsAbs(path) && !strings.HasPrefix(path, "/") {
			return policy.UnresolvedError(path)
		} else if limits.IsSecret(path) {
			return policy.SecretError(path)
		}
	}
	return nil
}
