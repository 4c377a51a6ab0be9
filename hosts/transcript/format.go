// Package transcript reads recorded sessions from files.
//
// [Open] tells formats apart by content, line by line, so that files can be joined. It knows sessions one
// a line and plain events. Each host's folder adds a [Format].
package transcript

import (
	"database/sql"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/inspect/replay"
)

// A Format is how one host keeps its transcripts.
type Format struct {
	Host string
	// Masks says which results its adapter can replace, live and so in a replay. A policy may let the agent read secrets on the strength of it.
	Masks string
	// History returns the folder in which the host keeps them.
	History func(install.Home) string
	Rows    *Rows // nil if it has no kind of line of its own

	// PartOf returns the transcript, less its extension, in whose session a file belongs, or "".
	// Both paths have slashes. It may be nil.
	PartOf func(path string) string

	// Batches yields the sessions of an SQLite database that has Table, and returns false if yield did.
	Table   string
	Batches func(f File, db *sql.DB, yield func(replay.Batch) bool) bool
}

// Masks returns those of a host, or "" if it has none of the formats.
func Masks(formats []Format, host string) string {
	for _, format := range formats {
		if format.Host == host {
			return format.Masks
		}
	}
	return ""
}

// A Row has the fields of a line that are no one host's.
type Row struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	SessionID string         `json:"sessionId"`
	AgentID   string         `json:"agentId"`
	Timestamp jsontext.Value `json:"timestamp"`
	Cwd       string         `json:"cwd"`
	Message   Message        `json:"message"`
	Content   Content        `json:"content"`

	Session string         `json:"session"` // of a plain event
	Events  jsontext.Value `json:"events"`  // of a whole session
}

// Rows is how to read a host's lines.
type Rows struct {
	own    reflect.Type
	spoken []string
	start  func(r *Reader, own any) func() bool
}

// NewRows describes a host's lines. Own is a struct of the fields that only they have.
//
// Start is called for each file. What it returns is offered each line, and reports whether that was the host's.
// It must not keep the two pointers, since the next line overwrites what they point to.
//
// Spoken are the types of row that hold the conversation, and so are reported if they cannot be decoded.
func NewRows[Own any](start func(*Reader) func(*Row, *Own) bool, spoken ...string) *Rows {
	return &Rows{reflect.TypeFor[Own](), spoken, func(r *Reader, own any) func() bool {
		read, row := start(r), r.common()
		return func() bool { return read(row, own.(*Own)) }
	}}
}

// formats are all the hosts' formats together.
type formats struct {
	hosts  []Format
	rows   []*Rows
	spoken []string
	// row embeds Row and then the own fields of each of rows, so that a line is decoded once, whoever wrote it.
	row reflect.Type
}

func combine(hosts []Format) *formats {
	all, types := &formats{hosts: hosts}, []reflect.Type{reflect.TypeFor[Row]()}
	for _, host := range hosts {
		if rows := host.Rows; rows != nil {
			all.rows, all.spoken, types = append(all.rows, rows), append(all.spoken, rows.spoken...), append(types, rows.own)
		}
	}
	var embedded []reflect.StructField
	taken := map[string]bool{}
	for i, t := range types {
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if taken[name] {
				// The decoder would silently fill in neither.
				panic(fmt.Sprintf("two formats have the field %q; it belongs in transcript.Row", name))
			}
			taken[name] = true
		}
		embedded = append(embedded, reflect.StructField{Name: fmt.Sprint("Part", i), Type: t, Anonymous: true})
	}
	all.row = reflect.StructOf(embedded)
	return all
}
