package claudecode

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Transcripts is how Claude Code keeps them.
var Transcripts = transcript.Format{
	Host:    Name,
	Masks:   wire.MasksSuccesses, // the mod masks failures too, but may be switched off at any time
	History: func(home install.Home) string { return filepath.Join(folder(home), "projects") },
	Rows:    transcript.NewRows(newReader, "user", "assistant"),
	PartOf:  sessionOfSubagent,
}

// sessionOfSubagent gives SESSION for the files below SESSION/subagents.
func sessionOfSubagent(path string) string {
	return path[:max(0, strings.LastIndex(path, "/subagents/"))]
}

type ownFields struct {
	UUID             string            `json:"uuid"`
	ParentUUID       string            `json:"parentUuid"`
	Subtype          string            `json:"subtype"`
	IsMeta           bool              `json:"isMeta"`
	IsCompactSummary bool              `json:"isCompactSummary"`
	IsSidechain      bool              `json:"isSidechain"`
	PromptSource     string            `json:"promptSource"`
	Origin           transcript.Origin `json:"origin"`
	Attachment       struct {
		Type   string             `json:"type"`
		Prompt transcript.Content `json:"prompt"`
		Origin transcript.Origin  `json:"origin"`
	} `json:"attachment"`
}

type reader struct {
	*transcript.Reader
	chains map[string]string // subagents, by the uuid of each of their rows
}

func newReader(file *transcript.Reader) func(*transcript.Row, *ownFields) bool {
	r := reader{file, map[string]string{}}
	return func(row *transcript.Row, own *ownFields) bool {
		spoken := (row.Type == "user" || row.Type == "assistant") && row.Message.Role+row.Message.Content.Text() != ""
		ours := spoken || row.Type == "summary" || row.Type != "" && row.SessionID != ""
		if ours {
			r.read(row, own)
		}
		return ours
	}
}

// read takes one row. A subagent is part of its session, as it is to the hook.
func (r reader) read(row *transcript.Row, own *ownFields) {
	c := r.Conversation(Name, row.SessionID)
	c.At(row.Cwd, row.Timestamp)
	c.Agent = ""
	author := cmp.Or(own.Origin.Kind, own.Attachment.Origin.Kind)
	if own.PromptSource == "system" {
		author = own.PromptSource
	}
	if own.IsSidechain {
		// Early versions name no agent, so a subagent is known by its first row.
		c.Agent, author = cmp.Or(row.AgentID, r.chains[own.ParentUUID], own.UUID), prompts.Subagent
		r.chains[own.UUID] = c.Agent
	}
	switch {
	case own.Subtype == "compact_boundary" || own.IsCompactSummary:
		c.Compacted = true
		return
	case own.Attachment.Type == "queued_command":
		c.Prompt(author, own.Attachment.Prompt.Text())
		return
	}
	onlyText := true
	for _, b := range row.Message.Content {
		switch b.Type {
		case "tool_use":
			// A resumed session writes its earlier rows again.
			if !c.Called(b.ID) {
				c.Call(b.ID, b.Name, b.Input)
			}
		case "tool_result":
			onlyText = false
			c.Result(b.ToolUseID, b.Content.Text(), b.IsError)
		}
	}
	// A meta row with no other author, such as a skill's text, reaches no hook.
	if row.Type == "user" && onlyText && (!own.IsMeta || !prompts.ByPerson(author)) {
		c.Prompt(author, asSubmitted(row.Message.Content.Text()))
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
