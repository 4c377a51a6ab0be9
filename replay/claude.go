package replay

import "cmp"

type claudeRow struct {
	SessionID        string `json:"sessionId"`
	UUID             string `json:"uuid"`
	ParentUUID       string `json:"parentUuid"`
	Subtype          string `json:"subtype"`
	IsMeta           bool   `json:"isMeta"`
	IsCompactSummary bool   `json:"isCompactSummary"`
	IsSidechain      bool   `json:"isSidechain"`
	AgentID          string `json:"agentId"`
	Attachment       struct {
		Type   string  `json:"type"`
		Prompt content `json:"prompt"`
	} `json:"attachment"`
}

// What Claude Code itself writes in the user's name. Taking it for a prompt would let it excuse calls.
var claudeNotices = []string{
	"<task-notification>", "<teammate-message", "<system-reminder>", "<local-command-", "<bash-", "<ide_", "[Request interrupted",
}

// readClaude reads a row of Claude Code. Each subagent is a session of its own, since it has its own context.
func (r *transcriptReader) readClaude(row *row) {
	id := row.SessionID
	if row.IsSidechain {
		// Early versions name no agent, so a subagent is known by its first row.
		agent := cmp.Or(row.AgentID, r.chains[row.ParentUUID], row.UUID)
		r.chains[row.UUID] = agent
		id += "/" + agent
	}
	c := r.conversation("claude-code", id)
	c.at(row.Cwd, row.Timestamp)
	switch {
	case row.Subtype == "compact_boundary" || row.IsCompactSummary:
		c.compacted = true
		return
	case row.Attachment.Type == "queued_command":
		c.prompt(row.Attachment.Prompt.text(claudeNotices...))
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
	if row.Type == "user" && onlyText && !row.IsMeta {
		c.prompt(row.Message.Content.text(claudeNotices...))
	}
}
