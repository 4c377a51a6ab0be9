package store

import (
	"cmp"
	"database/sql"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A Search picks prompts and decisions among those that [Store.Index] has taken in. Its zero value picks them all, newest first.
type Search struct {
	// Text is words, all of which must occur. One that occurs nowhere stands for those that start with it.
	Text                         string
	Session, Tool, Rule, Verdict string
	Stops                        bool
	After, Before                int64 // bounds on Seq, both exclusive
	OldestFirst                  bool
}

func (q Search) tags() (tags []string) {
	for _, field := range [][2]string{{"session", q.Session}, {"tool", strings.ToLower(q.Tool)}, {"rule", q.Rule}, {"verdict", q.Verdict}} {
		if field[1] != "" {
			tags = append(tags, tag(field[0], field[1]))
		}
	}
	if q.Stops {
		tags = append(tags, tag("stop", ""))
	}
	return tags
}

// A Hit is a record, and those that say something of it, oldest first.
type Hit struct {
	*engine.Record
	Feedback []*engine.Record
}

// Search returns at most limit hits. Its work goes by that, and not by the size of the log.
func (s *Store) Search(q Search, limit int) (hits []Hit, err error) {
	var found [][2]int64 // an entry, and 0 or one of its marks
	err = s.withIndex(func(db *sql.DB) error {
		match, err := q.match(db)
		if err != nil || match == "" && strings.TrimSpace(q.Text) != "" {
			return err
		}
		from, order := `words WHERE words MATCH ?4 AND`, `DESC`
		if match == "" {
			from = `entries WHERE`
		}
		if q.OldestFirst {
			order = `ASC`
		}
		rows, err := db.Query(`SELECT hit, coalesce(marks.seq, 0) FROM (SELECT rowid hit FROM `+from+` rowid > ?1 AND rowid < ?2 ORDER BY rowid `+order+` LIMIT ?3)
			LEFT JOIN marks ON about = hit ORDER BY hit `+order+`, marks.seq`, q.After, cmp.Or(q.Before, math.MaxInt64), limit, match)
		found, err = collect(rows, err, func(rows *sql.Rows) (pair [2]int64, err error) {
			err = rows.Scan(&pair[0], &pair[1])
			return pair, err
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	var numbers []int64
	for _, pair := range found {
		numbers = append(numbers, pair[:]...)
	}
	records, err := s.numbered(numbers)
	for _, pair := range found {
		record, mark := records[pair[0]], records[pair[1]]
		if record == nil {
			continue // it has just expired
		}
		if len(hits) == 0 || hits[len(hits)-1].Record != record {
			hits = append(hits, Hit{Record: record})
		}
		if hit := &hits[len(hits)-1]; mark != nil {
			hit.Feedback = append(hit.Feedback, mark)
		}
	}
	return hits, err
}

// match returns the search in FTS5's syntax. A term holds no quote, so none of the user's text is taken for syntax.
func (q Search) match(db *sql.DB) (string, error) {
	var terms []string
	for _, word := range wordsIn(nil, q.Text) {
		term := `"` + word + `"`
		// A prefix costs as much as all that it matches, so it is the exception.
		if err := db.QueryRow(`SELECT rowid FROM words(?) LIMIT 1`, term).Scan(new(int64)); errors.Is(err, sql.ErrNoRows) {
			term += "*"
		} else if err != nil {
			return "", err
		}
		terms = append(terms, term)
	}
	if terms == nil && strings.TrimSpace(q.Text) != "" {
		return "", nil
	}
	for _, tag := range q.tags() {
		terms = append(terms, `"`+tag+`"`)
	}
	return strings.Join(terms, " "), nil
}

// A Summary is a session in brief.
type Summary struct {
	Name    string    `json:"name"`
	Project string    `json:"project,omitempty"`
	Host    string    `json:"host,omitempty"`
	Prompt  string    `json:"prompt,omitempty"` // the first
	Last    int64     `json:"last"`             // the number of its latest prompt or decision
	Time    time.Time `json:"time"`
	Calls   int       `json:"calls"` // with its other decisions
	Stops   int       `json:"stops"`

	promptSeq int64
}

// Sessions returns the indexed sessions that were last active before some record, latest first; or just the one that is named.
func (s *Store) Sessions(name string, before int64, limit int) (sessions []Summary, err error) {
	where := `last < ?2`
	if name != "" {
		where = `name = ?1`
	}
	err = s.withIndex(func(db *sql.DB) error {
		rows, err := db.Query(`SELECT name, project, host, coalesce(prompt, 0), last, time, calls, stops FROM sessions WHERE `+where+` ORDER BY last DESC LIMIT ?3`,
			name, cmp.Or(before, math.MaxInt64), limit)
		sessions, err = collect(rows, err, func(rows *sql.Rows) (x Summary, err error) {
			var micros int64
			err = rows.Scan(&x.Name, &x.Project, &x.Host, &x.promptSeq, &x.Last, &micros, &x.Calls, &x.Stops)
			x.Time = time.UnixMicro(micros).UTC()
			return x, err
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	var numbers []int64
	for _, session := range sessions {
		numbers = append(numbers, session.promptSeq)
	}
	prompts, err := s.numbered(numbers)
	for i := range sessions {
		if prompt := prompts[sessions[i].promptSeq]; prompt != nil {
			sessions[i].Prompt = prompt.Event.Text
		}
	}
	return sessions, err
}
