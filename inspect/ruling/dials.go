package ruling

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/inspect/diff"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

const (
	dialsFile = "dials.bdsl" // for settings that have no place yet

	// tryBack is less than [diff.LookBack], since somebody is dragging a slider.
	tryBack = 1000
)

// A Tuning is what setting some dials of the default profile comes to.
type Tuning struct {
	Changes *diff.Diff `json:"changes"` // among the log's latest calls
	Files   []string   `json:"files"`   // below the policy folder
	Edit    Edit       `json:"-"`
	Undo    string     `json:"undo,omitempty"` // as in [Ruling]
}

// Tune tries settings, and writes them if save is set.
// It changes only the values in the user's text, so comments and layout stay.
func (e Editor) Tune(settings map[string]any, save bool) (*Tuning, error) {
	j := &job{Editor: e}
	err := j.load()
	after := j.before
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err == nil {
			after, err = j.turn(after, name, settings[name])
		}
	}
	if err != nil {
		return nil, err
	}
	tuning := &Tuning{Edit: editOf(j.before, after)}
	tuning.Files = slices.Sorted(maps.Keys(tuning.Edit))
	if tuning.Changes, err = j.changes(after, tryBack); err == nil && save {
		_, err = after.save(j.before)
	}
	return tuning, err
}

// turn returns the folder with the least change that gives a dial a value in the default profile.
func (j *job) turn(f *folder, name string, setting any) (*folder, error) {
	dial := policy.Find(f.Policy.Dials, name)
	if dial == nil {
		return nil, refuse("there is no dial %q", name)
	}
	if _, err := dial.Value(setting); err != nil {
		return nil, refuse("%v", err)
	}
	if f.Policy.Managed.Holds(name, setting) {
		return nil, refuse("the managed policy holds %s, and only its administrator can loosen it", name)
	}
	holds := func(f *folder) bool {
		turned := policy.Find(f.Policy.Dials, name)
		return turned.Plain(f.Policy.DefaultProfile.Dials[turned.Index]) == setting
	}
	if holds(f) {
		return f, nil
	}
	profile, literal := f.Policy.DefaultProfile.Name, literalOf(setting)
	entry := "(" + name + " " + literal + ")"
	for _, change := range []func(files) bool{
		func(all files) bool { return all.replace(entryFor(name, all.form(profile, "profile")), literal) },
		func(all files) bool { return all.define(name, literal) },
		func(all files) bool { return all.extend(all.form(profile, "profile"), entry) },
		func(all files) bool { // an earlier layer's profile sets it
			all.add(fmt.Sprintf("(profile my-%s :extends %[1]s %s)", profile, entry))
			return all.define("default-profile", literalOf("my-"+profile))
		},
	} {
		if sources := f.copy(); change(sources.Files) {
			if after, err := j.sound(sources); err != nil || holds(after) {
				return after, err
			}
		}
	}
	return nil, refuse("%s cannot be set from here; edit it at %s", name, dial.Place)
}

func literalOf(setting any) string {
	switch setting := setting.(type) {
	case string:
		return word(setting)
	case float64:
		return strconv.FormatFloat(setting, 'f', -1, 64)
	}
	return fmt.Sprint(setting)
}

// files are a folder's texts. Each method that edits them reports whether it found its place.
type files map[string][]byte

// form returns the user's own form with one of these heads that defines a name, or nil. A pack's must stay as it is pinned.
func (all files) form(name string, heads ...string) *lang.Node {
	lock, _ := compiler.Sources{Files: all}.Lock() // the folder has compiled
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if lock.PackOf(path) != "" {
			continue
		}
		file, _ := lang.Parse(path, all[path])
		for _, form := range file.Forms {
			if form.Head() == "replace" && len(form.Items) == 2 {
				form = form.Items[1]
			}
			if slices.Contains(heads, form.Head()) && len(form.Items) > 1 && form.Items[1].Text == name {
				return form
			}
		}
	}
	return nil
}

// entryFor returns the value that a profile's form gives a dial, or nil.
func entryFor(dial string, profile *lang.Node) *lang.Node {
	if profile == nil {
		return nil
	}
	for _, item := range profile.Items {
		if item.Head() == dial && len(item.Items) == 2 {
			return item.Items[1]
		}
	}
	return nil
}

func (all files) define(name, literal string) bool {
	form := all.form(name, "define", "dial")
	if form == nil {
		all.add("(define " + name + " " + literal + ")")
		return true
	}
	for i := 2; i < len(form.Items); i += 2 { // past any options
		if !form.Items[i].Keyword {
			return all.replace(form.Items[i], literal)
		}
	}
	return false
}

func (all files) replace(node *lang.Node, text string) bool {
	if node == nil {
		return false
	}
	text = node.File.Text[:node.Start] + text + node.File.Text[node.End:]
	if bytes.Contains(all[node.File.Name], []byte("\r\n")) { // parsing drops the returns
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	all[node.File.Name] = []byte(text)
	return true
}

func (all files) extend(form *lang.Node, item string) bool {
	if form == nil {
		return false
	}
	last := form.Items[len(form.Items)-1]
	return all.replace(last, last.Source()+" "+item)
}

func (all files) add(form string) {
	text := string(all[dialsFile])
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	all[dialsFile] = []byte(text + form + "\n")
}
