package replay

import (
	"cmp"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/prompts"
)

type claudeRow struct {
	SessionID        string `json:"sessionId"`
	UUID             string `json:"uuid"`
	ParentUUID       string `json:"parentUuid"`
	Subtype          string `json:"subtype"`
	IsMeta           bool   `json:"isMeta"`
	IsCompactSummary bool   `json:"isCompactSummary"`
	IsSidechain      bool   `json:"isSidechain"`
	AgentID          string `json:"agentId"`
	PromptSource     string `json:"promptSource"`
	Origin           origin `json:"origin"`
	Attachment       struct {
		Type   string  `json:"type"`
		Prompt content `json:"prompt"`
		Origin origin  `json:"origin"`
	} `json:"attachment"`
}

// readClaude reads a row of Claude Code. A subagent is part of its session, as it is to the hook.
func (r *transcriptReader) readClaude(row *row) {
	c := r.conversation("claude-code", row.SessionID)
	c.at(row.Cwd, row.Timestamp)
	c.agent = ""
	author := cmp.Or(row.Origin.Kind, row.Attachment.Origin.Kind)
	if row.PromptSource == "system" {
		author = row.PromptSource
	}
	if row.IsSidechain {
		// Early versions name no agent, so a subagent is known by its first row.
		c.agent, author = cmp.Or(row.AgentID, r.chains[row.ParentUUID], row.UUID), prompts.Subagent
		r.chains[row.UUID] = c.agent
	}
	switch {
	case row.Subtype == "compact_boundary" || row.IsCompactSummary:
		c.compacted = true
		return
	case row.Attachment.Type == "queued_command":
		c.prompt(author, row.Attachment.Prompt.text())
		return
	}
	onlyText := true
	for _, b := range row.Message.Content {
		switch b.Type {
		case "tool_use":
			// A resumed session writes its earlier rows again.
			if c.uses[b.ID] == 0 {
				c.call(b.ID, b.Name, b.Input)
			}
		case "tool_result":
			onlyText = false
			c.result(b.ToolUseID, b.Content.text(), b.IsError)
		}
	}
	// A meta row with no other author, such as a skill's text, reaches no hook.
	if row.Type == "user" && onlyText && (!row.IsMeta || !prompts.ByPerson(author)) {
		c.prompt(author, asSubmitted(row.Message.Content.text()))
	}
}

var skillCommand = regexp.MustCompile(`(?s)^<command-message>.*?</command-message>\s*<command-name>(.*?)</command-name>\s*(?:<command-args>(.*)</command-args>)?\s*$`)

// asSubmitted returns a slash command as the hook gets it. One that Claude Code runs itself, such as /model, is no prompt.
func asSubmitted(text string) string {
	if strings.HasPrefix(text, "<command-name>") {
		return ""
	}
	if command := skillCommand.FindStringSubmatch(text); command != nil {
		return strings.TrimSpace(command[1] + " " + command[2])
	}
	return text
}

// joinSubagents hands each SESSION.jsonl the files below SESSION/subagents, in place of their being read alone.
func joinSubagents(files []file) []file {
	sessions := map[string]*file{}
	for i, f := range files {
		if session, ok := strings.CutSuffix(strings.TrimSuffix(f.path, ".gz"), ".jsonl"); ok && f.err == nil {
			sessions[filepath.ToSlash(filepath.Clean(session))] = &files[i]
		}
	}
	joined := map[string]bool{}
	for _, f := range files {
		path := filepath.ToSlash(filepath.Clean(f.path))
		if i := strings.LastIndex(path, "/subagents/"); i >= 0 && sessions[path[:i]] != nil {
			parent := sessions[path[:i]]
			parent.subagents, joined[f.path] = append(parent.subagents, f), true
		}
	}
	return slices.DeleteFunc(files, func(f file) bool { return joined[f.path] })
}

// withSubagents reads a file and its subagents' files as one, with each step at its time.
func (f file) withSubagents(meter io.Writer) batch {
	subagents := f.subagents
	f.subagents = nil
	return func() (sessions []*Session, problems []*Problem) {
		add := func(b batch) bool {
			parts, more := b()
			problems = append(problems, more...)
			for _, part := range parts {
				same := func(s *Session) bool { return s.ID == part.ID && s.Source == "claude-code" }
				if i := slices.IndexFunc(sessions, same); i >= 0 {
					sessions[i].Steps = interleave(sessions[i].Steps, part.Steps)
				} else {
					sessions = append(sessions, part)
				}
			}
			return true
		}
		for _, part := range append([]file{f}, subagents...) {
			part.batches(meter, add)
		}
		return sessions, problems
	}
}

// interleave keeps the order of each list, whose times need not rise.
func interleave(a, b []Step) []Step {
	both := make([]Step, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if b[0].Time.Before(a[0].Time) {
			both, b = append(both, b[0]), b[1:]
		} else {
			both, a = append(both, a[0]), a[1:]
		}
	}
	return append(append(both, a...), b...)
}
