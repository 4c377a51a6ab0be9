package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/store"
	"github.com/bdsl-lang/bdsl/store/saved"
)

type undoCmd struct {
	stateFlag
	What string `arg:"" optional:"" name:"number-or-name" help:"A call's number or id in bdsl log, or a name in --list; by default this project's latest."`
	List bool   `help:"Restore nothing: list what can be restored here, or the files of one call."`
	All  bool   `help:"With --list, list every project."`
}

func (undoCmd) Help() string {
	return `Whatever is in the way of a file is saved first, so an undo can be undone. It needs no daemon.

Examples:

    bdsl undo
    bdsl undo --list
    bdsl undo --list 412
    bdsl undo 412`
}

func (c *undoCmd) Run() error {
	if c.All && (!c.List || c.What != "") {
		return usageError("--all goes with --list alone")
	}
	// The log only numbers and describes the calls. Files must come back though it is damaged.
	log, unreadable := store.OpenLog(c.State)
	if log != nil {
		defer log.Close()
	}
	u := undoer{saved.Store(c.State), log, unreadable}
	if c.List && c.What == "" {
		return u.list(c.All)
	}
	set, err := u.find(c.What)
	if err != nil {
		return err
	} else if c.List {
		return u.listFiles(set)
	}
	return u.restore(set)
}

type undoer struct {
	files      saved.Store
	log        *store.Store // nil if there is none, or it is unreadable
	unreadable error
}

func (u undoer) find(what string) (*saved.Set, error) {
	if what == "" {
		return u.latest()
	}
	if set, err := u.files.Set(what); !errors.Is(err, saved.ErrNoSet) {
		return set, err
	}
	unknown := fmt.Errorf("no files are saved for %s; see bdsl undo --list", safetext.Line(what))
	if u.log == nil {
		return nil, cmp.Or(u.unreadable, unknown)
	}
	record, err := explain.Find(u.log, "", what)
	if errors.Is(err, store.ErrNoRecord) || err == nil && record.Reply.Saved == nil {
		return nil, unknown
	} else if err != nil {
		return nil, err
	}
	set, err := u.files.Set(record.Reply.Saved.Name)
	if errors.Is(err, saved.ErrNoSet) || err == nil && set.Call != record.Event.ID {
		return nil, fmt.Errorf("the files of call %d are no longer kept", record.Seq)
	}
	return set, err
}

// latest passes over what an undo saved, so that running one twice does not take it back.
func (u undoer) latest() (*saved.Set, error) {
	sets, err := u.files.SetsAt(".")
	for _, set := range sets {
		if set.Undoing == "" {
			return &set, nil
		}
	}
	return nil, cmp.Or(err, errors.New("no call in this project has files saved; see bdsl undo --list --all"))
}

func (u undoer) restore(set *saved.Set) error {
	restored, err := u.files.Restore(context.Background(), set)
	if err != nil {
		return err
	}
	fmt.Println(u.line(set))
	for _, path := range restored.Written {
		fmt.Println("restored", nearby(path))
	}
	if restored.Unchanged > 0 {
		fmt.Printf("%s needed no restoring.\n", page.Count(restored.Unchanged, "file"))
	}
	if o := restored.Overwritten; o != nil {
		fmt.Printf("Saved %s in the way first; bdsl undo %s goes back.\n", page.Count(o.Files, "file"), o.Name)
	}
	for _, err := range restored.Failed {
		warn(err.Error())
	}
	if restored.Failed != nil {
		return exitCode(1)
	}
	return nil
}

func (u undoer) list(everywhere bool) error {
	all, err := u.files.Sets()
	sets := all
	if err == nil && !everywhere {
		sets, err = u.files.SetsAt(".")
	}
	if err != nil {
		return err
	}
	if len(sets) == 0 {
		fmt.Println("No files are saved here.")
	} else {
		fmt.Printf(setLine+"\n", "name", "call", "saved", "kept until", "files", "size", "before")
	}
	for _, set := range sets {
		if line := u.line(&set); everywhere {
			fmt.Printf("%s  (in %s)\n", line, safetext.Line(set.Project))
		} else {
			fmt.Println(line)
		}
	}
	if others := len(all) - len(sets); others > 0 {
		fmt.Printf("Other projects have %d; add --all.\n", others)
	}
	return nil
}

func (u undoer) listFiles(set *saved.Set) error {
	entries, err := u.files.Entries(set)
	for _, e := range entries {
		if !e.Above {
			fmt.Printf("%s  %7s  %s\n", e.Mode, saved.Size(e.Size), nearby(e.Path))
		}
	}
	return err
}

const setLine = "%-5s  %6s  %-19s  %-10s  %5v  %7s  %s"

func (u undoer) line(set *saved.Set) string {
	number, what := u.describe(set)
	return safetext.Line(fmt.Sprintf(setLine, set.Name, number, set.Time.Format(time.DateTime), set.Until.Format(time.DateOnly), set.Files, saved.Size(set.Bytes), what))
}

// describe returns the number and the text of the call that a set was saved before, as far as the log has them.
func (u undoer) describe(set *saved.Set) (number, what string) {
	if set.Undoing != "" {
		return "", "bdsl undo " + set.Undoing
	}
	if u.log != nil {
		for record, err := range u.log.Records(store.Filter{Session: set.Session, ID: set.Call, Types: []string{wire.Call}}) {
			if err == nil && record.Reply.Saved != nil && record.Reply.Saved.Name == set.Name {
				return strconv.FormatInt(record.Seq, 10), explain.EntryOf(record).What()
			}
		}
	}
	return "", "a call that is not in the log"
}

// nearby shortens a path that is below the working directory.
func nearby(path string) string {
	here, _ := os.Getwd()
	if below, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(below) {
		path = below
	}
	return safetext.Line(path)
}
