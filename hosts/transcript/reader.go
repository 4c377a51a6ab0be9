package transcript

import (
	"errors"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bdsl-lang/bdsl/inspect/replay"
)

// A Reader gathers the lines of one file into sessions.
type Reader struct {
	// Current is the session of the last header, for hosts that name a session only there.
	Current *Conversation

	file     File
	line     int
	row      reflect.Value // of the combined type; each line is decoded into it
	hosts    []func() bool // each reads the row, if it is that host's
	sessions []*replay.Session
	byKey    map[[2]string]*Conversation
	fromHost bool
	unknown  []*replay.Problem // lines of no known format, which are normal among a host's
	problems []*replay.Problem
}

// NewReader returns a reader for the lines of a file.
func NewReader(f File) *Reader {
	r := &Reader{file: f, row: reflect.New(f.formats.row).Elem(), byKey: map[[2]string]*Conversation{}}
	for i, rows := range f.formats.rows {
		r.hosts = append(r.hosts, rows.start(r, r.row.Field(1+i).Addr().Interface()))
	}
	return r
}

func (r *Reader) common() *Row { return r.row.Field(0).Addr().Interface().(*Row) }

// Path returns the path of the file that is being read.
func (r *Reader) Path() string { return r.file.Path }

// Read takes the next line.
func (r *Reader) Read(number int, text []byte) {
	r.line = number
	r.row.SetZero()
	row, err := r.common(), Decode(text, r.row.Addr().Interface())
	switch {
	case row.Events != nil && err == nil:
		var s *replay.Session
		if s, err = r.file.decodeSession(line{number, text}); err == nil {
			r.sessions = append(r.sessions, s)
		}
	case row.Session != "" || isEventType(row.Type) && row.Message.Role == "" && row.SessionID == "" && row.Content == nil:
		err = r.readEvent(text)
	case err != nil:
		if jsontext.Value(text).IsValid() && r.fromHost && !slices.Contains(r.file.formats.spoken, row.Type) {
			return // a kind of row that we skip, with its own use for one of our names
		}
	case !r.readHostsRow():
		r.unknown = r.note(r.unknown, errors.New("not a session, an event, or a line of a known agent's transcript"))
	}
	if err != nil {
		r.problems = r.note(r.problems, err)
	}
}

func (r *Reader) readHostsRow() bool {
	for _, read := range r.hosts {
		if read() {
			return true
		}
	}
	return false
}

// Skip takes the place of Read for a line that could not be had.
func (r *Reader) Skip(number int, cause error) {
	r.line = number
	r.problems = r.note(r.problems, cause)
}

// Refuse reports a fault in the line that is being read.
func (r *Reader) Refuse(cause error) { r.Skip(r.line, cause) }

const maxProblems = 10

func (r *Reader) note(problems []*replay.Problem, err error) []*replay.Problem {
	if len(problems) == maxProblems {
		err = errors.New("more lines cannot be read, from here on")
	} else if len(problems) > maxProblems {
		return problems
	}
	return append(problems, &replay.Problem{File: r.file.name(), Line: r.line, Err: err})
}

func (r *Reader) readEvent(text []byte) error {
	var step replay.Step
	if err := Decode(text, &step); err != nil {
		return err
	}
	if err := checkEvent(&step.Event); err != nil {
		return err
	}
	c := r.Conversation("", step.Session)
	step.Session = c.ID
	if parent := r.byKey[[2]string{"", step.Parent}]; step.Parent != "" && parent != nil {
		step.Past = parent.Steps
	}
	c.Steps = append(c.Steps, step)
	return nil
}

// Finish returns the sessions, and what could not be read.
func (r *Reader) Finish() ([]*replay.Session, []*replay.Problem) {
	problems := r.problems
	if !r.fromHost {
		problems = append(problems, r.unknown...)
		slices.SortFunc(problems, func(a, b *replay.Problem) int { return a.Line - b.Line })
	}
	foreign := !r.fromHost && len(r.sessions) == 0
	if foreign {
		problems = problems[:min(1, len(problems))]
	}
	for _, p := range problems {
		p.Minor = r.fromHost || foreign && r.file.Stray
	}
	sessions := slices.DeleteFunc(r.sessions, func(s *replay.Session) bool { return len(s.Steps) == 0 })
	if r.fromHost && len(sessions) == 0 && len(problems) == 0 && !r.file.Stray {
		problems = append(problems, r.file.Problem(errors.New("it starts like a known agent's transcript, but holds no prompt or call that can be read")))
	}
	return sessions, problems
}
