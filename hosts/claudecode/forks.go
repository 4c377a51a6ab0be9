package claudecode

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"sync"
)

// parents holds, by transcript, the parents that cannot change any more, so that a call need not wait for the search.
var parents sync.Map

// parent returns the session that this one was forked from, or "". No hook names it. But a fork's transcript
// starts with a copy of the conversation, in which each reply names the session that asked for it.
func (p *payload) parent() string {
	key := [2]string{p.Transcript, p.Session}
	if p.Event == "SessionEnd" {
		defer parents.Delete(key)
	}
	if known, ok := parents.Load(key); ok {
		return known.(string)
	}
	parent, settled := p.lastCopiedSession()
	if settled {
		parents.Store(key, parent)
	}
	return parent
}

// lastCopiedSession reads up to the session's first own reply, and reports whether there is one yet.
func (p *payload) lastCopiedSession() (session string, settled bool) {
	file, err := os.Open(p.Transcript)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewReader(file)
	for err == nil {
		var line []byte
		if line, err = lines.ReadBytes('\n'); !bytes.Contains(line, []byte(`"assistant"`)) {
			continue
		}
		var row struct {
			Type, RequestSessionID string
			ForkedFrom             struct{ SessionID string }
		}
		if json.Unmarshal(line, &row) != nil || row.Type != "assistant" {
			continue
		}
		asker := cmp.Or(row.ForkedFrom.SessionID, row.RequestSessionID, p.Session)
		if asker == p.Session {
			return session, true
		}
		session = asker
	}
	return session, false
}
