package replay

// readPi reads a row of pi, or of OpenClaw, which keeps the same ones. Branches are read as they were written.
func (r *transcriptReader) readPi(row *row) {
	if row.Type == "session" {
		r.current = r.conversation("pi", row.ID)
	}
	if r.current == nil || r.current.Source != "openclaw" {
		r.latest("pi")
	}
	c, m := r.current, &row.Message
	c.at(row.Cwd, row.Timestamp)
	if m.OpenClaw != nil {
		c.Source = "openclaw"
	}
	switch {
	case row.Type == "compaction":
		c.compacted = true
	case m.Role == "user":
		c.prompt(m.Content.text())
	case m.Role == "assistant":
		for _, b := range m.Content {
			if b.Type == "toolCall" {
				c.call(b.ID, b.Name, b.Arguments)
			}
		}
	case m.Role == "toolResult":
		// OpenClaw does not count a command's failure as an error.
		details, _ := m.Details.(map[string]any)
		exitCode, _ := details["exitCode"].(float64)
		c.result(m.ToolCallID, m.Content.text(), m.IsError || exitCode != 0)
	}
}
