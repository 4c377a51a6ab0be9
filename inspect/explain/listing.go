package explain

import (
	"cmp"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

const (
	rowsListed     = 100
	sessionsListed = 50
	maxRowText     = 1000 // characters
)

// A Listing is one page of rows or of sessions.
type Listing[T any] struct {
	Items []T   `json:"items"`
	More  bool  `json:"more"`
	Left  int64 `json:"left,omitempty"` // about how many records are yet to be indexed
}

// A Row is a prompt or a decision, and where it stands with the user.
type Row struct {
	Entry
	Text    string `json:"text"`           // the summary with its lines, and so not safe for a terminal
	File    bool   `json:"file,omitempty"` // the text is a path
	Project string `json:"project,omitempty"`

	Answer    string            `json:"answer,omitempty"` // the latest, as in [Entry.Verdict]
	Allowance *engine.Allowance `json:"allowance,omitempty"`
	Saved     *wire.Saved       `json:"saved,omitempty"`
}

// Rows lists what a search picks.
func Rows(s *store.Store, search store.Search) (l Listing[Row], err error) {
	if l.Left, err = s.Index(); err != nil {
		return l, err
	}
	hits, err := s.Search(search, rowsListed+1)
	if err != nil {
		return l, err
	}
	l.Items, l.More = make([]Row, min(len(hits), rowsListed)), len(hits) > rowsListed
	for i := range l.Items {
		if l.Items[i], err = rowOf(s, hits[i]); err != nil {
			break
		}
	}
	return l, err
}

// RowOf returns one decision's row by the log alone, which the index may lag behind.
func RowOf(s *store.Store, record *engine.Record) (Row, error) {
	feedback, err := feedbackOn(s, record)
	if err != nil {
		return Row{}, err
	}
	return rowOf(s, store.Hit{Record: record, Feedback: feedback})
}

func rowOf(s *store.Store, hit store.Hit) (row Row, err error) {
	event := &hit.Event
	text, key := keyedHeadline(event)
	row = Row{
		Entry: EntryOf(hit.Record), Text: safetext.Cut(text, maxRowText), File: key == "file_path" || key == "path",
		Project: cmp.Or(event.Root, event.Cwd), Saved: hit.Reply.Saved,
	}
	var granted *engine.Record
	for _, said := range hit.Feedback {
		switch {
		case said.Event.Type != wire.Allow && said.Event.Withdraw:
			row.Answer = ""
		case said.Event.Type != wire.Allow:
			row.Answer = EntryOf(said).Verdict
		case !said.Event.Withdraw:
			granted = said
		}
	}
	if granted != nil {
		later := store.Filter{Session: event.Session, After: granted.Seq, Types: []string{wire.Call, wire.Allow, wire.End}}
		row.Allowance, err = engine.AllowanceOf(granted, s.Records(later))
	}
	return row, err
}

// Sessions lists what [store.Store.Sessions] picks.
func Sessions(s *store.Store, name string, before int64) (l Listing[store.Summary], err error) {
	if l.Left, err = s.Index(); err != nil {
		return l, err
	}
	sessions, err := s.Sessions(name, before, sessionsListed+1)
	l.Items, l.More = make([]store.Summary, min(len(sessions), sessionsListed)), len(sessions) > sessionsListed
	for i := range l.Items {
		l.Items[i] = sessions[i]
		l.Items[i].Prompt = safetext.Cut(sessions[i].Prompt, maxSummary)
	}
	return l, err
}
