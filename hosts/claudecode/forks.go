package claudecode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"sync"

	"github.com/bdsl-lang/bdsl/hosts/transcript"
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
	for line := range transcript.Lines(p.Transcript) {
		if !bytes.Contains(line, []byte(`"assistant"`)) {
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
