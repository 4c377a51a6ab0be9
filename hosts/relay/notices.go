package relay

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A Trouble is a kind of thing that the user is told of.
type Trouble string

// The troubles.
const (
	Outage      Trouble = "outage"
	OtherFolder Trouble = "other-folder"
	PolicyFault Trouble = "policy"
	KeptInputs  Trouble = "kept-inputs"
	Outdated    Trouble = "outdated"
	Unmanaged   Trouble = "unmanaged"
)

type notice struct {
	trouble Trouble
	text    string
}

// Tell has the user warned, unless they have had this warning since the trouble began. No text means that it is over.
func (r *Relay) Tell(trouble Trouble, text string) {
	if text == "" {
		_ = os.RemoveAll(r.told(trouble))
	} else if !r.settings.Quiet {
		r.notices = append(r.notices, notice{trouble, text})
	}
}

// tellOfProject warns once of each version of a project's folder that is not wholly in force.
func (r *Relay) tellOfProject(event *wire.Event) {
	if project := r.governor.ProjectAt(engine.Whereabouts{Root: event.Root, Cwd: event.Cwd}); project != nil {
		if text, version := project.Notice(); text != "" {
			r.Tell(Trouble("project-"+version), text)
		}
	}
}

// mention has the user told something about this call alone.
func (r *Relay) mention(text string) {
	if text != "" && !r.settings.Quiet {
		r.notices = append(r.notices, notice{text: text})
	}
}

// Warning returns what the user has yet to be told, once the events are sent.
func (r *Relay) Warning() string {
	var news []string
	for _, n := range r.notices {
		if n.trouble == "" || r.watched && r.firstTime(n) {
			news = append(news, "bdsl: "+safetext.Line(n.text))
		}
	}
	return strings.Join(news, "\n")
}

// firstTime leaves a mark for later hooks. Making a folder succeeds for only one of those that run at once.
func (r *Relay) firstTime(n notice) bool {
	if r.proxied {
		n.text += " (proxied)" // few read a server's log, so a warning there does not stand for a hook's
	}
	_ = os.MkdirAll(r.told(n.trouble), 0o700)
	return !errors.Is(os.Mkdir(filepath.Join(r.told(n.trouble), fmt.Sprintf("%.8x", sha256.Sum256([]byte(n.text)))), 0o700), fs.ErrExist)
}

func (r *Relay) told(trouble Trouble) string { return filepath.Join(r.state, "told", string(trouble)) }
