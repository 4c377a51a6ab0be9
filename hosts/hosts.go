// Package hosts lists the agents' programs that bdsl knows. Each has a folder here, which holds its install,
// its hook's translation and its transcript reader.
//
// The other folders are what they share. Package hook is the command that hosts run, and [Answer] is what it
// reaches. Package relay does all that is not translating, with the user's settings. Package install puts an
// adapter in place, transcript reads files, and prompts tells what a person typed.
package hosts

import (
	"iter"
	"os"

	"github.com/bdsl-lang/bdsl/hosts/claudecode"
	"github.com/bdsl-lang/bdsl/hosts/codex"
	"github.com/bdsl-lang/bdsl/hosts/copilot"
	"github.com/bdsl-lang/bdsl/hosts/cursor"
	"github.com/bdsl-lang/bdsl/hosts/gemini"
	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/openclaw"
	"github.com/bdsl-lang/bdsl/hosts/opencode"
	"github.com/bdsl-lang/bdsl/hosts/pi"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/inspect/replay"
)

// A host is what bdsl has for one agent's program.
type host struct {
	name        string
	adapter     func(install.Home) install.Adapter
	answer      func(r *relay.Relay, input []byte) any // nil unless it runs `bdsl hook NAME`
	transcripts transcript.Format
}

// A line of a transcript goes to the first of these that takes it for its own.
var all = []host{
	{claudecode.Name, claudecode.Adapter, claudecode.Answer, claudecode.Transcripts},
	{pi.Name, pi.Adapter, nil, pi.Transcripts},
	{openclaw.Name, openclaw.Adapter, nil, openclaw.Transcripts},
	{codex.Name, codex.Adapter, codex.Answer, codex.Transcripts},
	{gemini.Name, gemini.Adapter, gemini.Answer, gemini.Transcripts},
	{cursor.Name, cursor.Adapter, cursor.Answer, cursor.Transcripts},
	{copilot.Name, copilot.Adapter, copilot.Answer, copilot.Transcripts},
	{opencode.Name, opencode.Adapter, nil, opencode.Transcripts},
}

// Governed returns the names of all the hosts.
func Governed() []string { return names(func(host) bool { return true }) }

// Hooked returns the names of the hosts whose own payloads `bdsl hook` takes.
func Hooked() []string { return names(func(h host) bool { return h.answer != nil }) }

func names(wanted func(host) bool) []string {
	found := make([]string, 0, len(all))
	for _, h := range all {
		if wanted(h) {
			found = append(found, h.name)
		}
	}
	return found
}

// Adapters returns the hosts' adapters, in the folders where each host looks for its settings.
func Adapters() (adapters []install.Adapter, err error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	for _, h := range all {
		adapters = append(adapters, h.adapter(install.Home(home)))
	}
	return adapters, nil
}

// Histories returns the folders in which this user's agents keep transcripts, of those that exist.
func Histories() (found []string) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	for _, h := range all {
		dir := h.transcripts.History(install.Home(home))
		if _, err := os.Stat(dir); err == nil {
			found = append(found, dir)
		}
	}
	return found
}

// Formats returns the formats of the hosts' transcripts.
func Formats() []transcript.Format {
	formats := make([]transcript.Format, len(all))
	for i, h := range all {
		formats[i] = h.transcripts
	}
	return formats
}

// Read returns the sessions of files and folders, with a [*replay.Problem] for whatever could not be read.
func Read(paths ...string) iter.Seq2[*replay.Session, error] {
	return replay.Map(transcript.Open(Formats(), paths, nil), func(s *replay.Session) *replay.Session { return s })
}
