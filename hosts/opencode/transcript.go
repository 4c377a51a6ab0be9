package opencode

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Transcripts is how OpenCode keeps them. Its database holds credentials too: only session, message and part are read.
var Transcripts = transcript.Format{
	Host:  Name,
	Masks: wire.MasksAll,
	History: func(home install.Home) string {
		return filepath.Join(home.Path("XDG_DATA_HOME", string(home), ".local", "share"), "opencode", "opencode.db")
	},
	Table:   "part",
	Batches: databaseBatches,
}

type session struct {
	id, parent, directory string
	parts                 []storedPart
}

type storedPart struct {
	message, role string
	created       int64 // ms
	text          []byte
}

// databaseBatches yields each session together with its subagents.
func databaseBatches(f transcript.File, db *sql.DB, yield func(replay.Batch) bool) bool {
	families, err := storedFamilies(db)
	for _, family := range families {
		members, parents := make([]replay.Batch, len(family)), map[string]string{}
		for i, s := range family {
			if err := s.load(db); err != nil {
				return yield(replay.Failed(f.Problem(err)))
			}
			members[i], parents[s.id] = func() ([]*replay.Session, []*replay.Problem) { return s.decode(f) }, s.parent
		}
		if !yield(transcript.Family(members, parents)) {
			return false
		}
	}
	return err == nil || yield(replay.Failed(f.Problem(err)))
}

func storedFamilies(db *sql.DB) (families [][]session, _ error) {
	rows, err := db.Query(`SELECT id, coalesce(parent_id, ''), directory FROM session ORDER BY time_created, parent_id`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	familyOf := map[string]int{}
	for rows.Next() {
		var s session
		if err := rows.Scan(&s.id, &s.parent, &s.directory); err != nil {
			return nil, err
		}
		i, isChild := familyOf[s.parent]
		if !isChild {
			i, s.parent, families = len(families), "", append(families, nil)
		}
		familyOf[s.id], families[i] = i, append(families[i], s)
	}
	return families, rows.Err()
}

func (s *session) load(db *sql.DB) error {
	rows, err := db.Query(`SELECT message.id, coalesce(message.data ->> 'role', ''), part.time_created, part.data
		FROM part JOIN message ON message.id = part.message_id WHERE part.session_id = ? ORDER BY message.time_created, message.id, part.id`, s.id)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var p storedPart
		if err := rows.Scan(&p.message, &p.role, &p.created, &p.text); err != nil {
			return err
		}
		s.parts = append(s.parts, p)
	}
	return rows.Err()
}

type part struct {
	Type, Text         string
	Synthetic, Ignored bool

	Tool, CallID string
	State        struct {
		Status, Output, Error string
		Input                 any
		Time                  struct{ End int64 }
		Metadata              struct {
			Exit        json.RawMessage
			Interrupted any
		}
	}
}

// decode gives the events that opencode.js sends.
func (s *session) decode(f transcript.File) ([]*replay.Session, []*replay.Problem) {
	r := transcript.NewReader(f)
	c, author := r.Conversation(Name, s.id), ""
	if s.parent != "" {
		c.Agent, author = s.id, prompts.Subagent
	}
	servers := configuredServers(s.directory)
	var typed, added []string
	for i, stored := range s.parts {
		var p part
		if err := json.Unmarshal(stored.text, &p); err != nil {
			r.Skip(i+1, fmt.Errorf("session %s: %w", s.id, err))
		}
		c.At(s.directory, timestamp(stored.created))
		switch {
		case p.Type == "compaction":
			c.Compacted = true
		case p.Type == "tool" && p.State.Status != "pending":
			p.addCall(c, servers)
		case p.Type != "text" || stored.role != "user" || p.Ignored:
		case p.Synthetic:
			added = append(added, p.Text)
		default:
			typed = append(typed, p.Text)
		}
		if i+1 == len(s.parts) || s.parts[i+1].message != stored.message {
			c.Prompt("synthetic", strings.Join(added, "\n"))
			c.Prompt(author, strings.Join(typed, "\n"))
			typed, added = nil, nil
		}
	}
	return r.Finish()
}

func timestamp(ms int64) []byte { return time.UnixMilli(ms).UTC().AppendFormat(nil, time.RFC3339Nano) }

const rejected = "The user rejected permission to use this specific tool call."

// refused is how the error starts of a call that OpenCode's own permissions stopped. A tool can word its error so too.
var refused = regexp.MustCompile(`^The user (rejected|has specified a rule)`)

func (p *part) addCall(c *transcript.Conversation, servers []string) {
	if p.Tool != "apply_patch" {
		p.Tool = relay.MCPTool(p.Tool, "_", servers)
	}
	c.Call(p.CallID, p.Tool, p.State.Input)
	if p.State.Time.End > 0 {
		c.At("", timestamp(p.State.Time.End))
	}
	switch state := &p.State; {
	case state.Status == "completed":
		c.Result(p.CallID, state.Output, cmp.Or(string(state.Metadata.Exit), "0") != "0")
	case state.Status != "error" || state.Error == rejected:
	case refused.MatchString(state.Error):
		c.Prompt("permission", state.Error)
	default:
		c.Result(p.CallID, state.Error, state.Metadata.Interrupted != true)
	}
}

var unfitForNames = regexp.MustCompile(`[^\w-]`)

// configuredServers returns the user's MCP servers and a project's, since the database does not say which tools are theirs.
func configuredServers(project string) (servers []string) {
	home, _ := os.UserHomeDir()
	for _, dir := range []string{folder(install.Home(home)), project, filepath.Join(project, ".opencode")} {
		for _, file := range []string{"opencode.json", "opencode.jsonc"} {
			for _, name := range install.ReadSettings(filepath.Join(dir, file)).At("mcp").Names() {
				servers = append(servers, unfitForNames.ReplaceAllString(name, "_"))
			}
		}
	}
	return servers
}
