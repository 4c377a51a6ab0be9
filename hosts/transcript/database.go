package transcript

import (
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/bdsl-lang/bdsl/inspect/replay"
)

const databaseMagic = "SQLite format 3\x00"

// databaseBatches has the host whose tables are there yield a database's sessions. It only reads.
func (f File) databaseBatches(yield func(replay.Batch) bool) bool {
	db, err := openDatabase(f.Path)
	if err != nil {
		return yield(replay.Failed(f.Problem(err)))
	}
	defer db.Close()
	for _, format := range f.formats.hosts {
		if format.Table == "" {
			continue
		}
		var found bool
		if err := db.QueryRow(`SELECT count(*) > 0 FROM pragma_table_info(?)`, format.Table).Scan(&found); err != nil {
			return yield(replay.Failed(f.Problem(err)))
		} else if found {
			return format.Batches(f, db, yield)
		}
	}
	// An agent's folder holds other databases too.
	return f.Stray || yield(replay.Failed(f.Problem(errors.New("the database has no table of a known agent's transcripts"))))
}

func openDatabase(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(5000)"}
	return sql.Open("sqlite", uri.String())
}

// Family decodes related sessions, and starts each subagent from what its parent had done by then.
func Family(members []replay.Batch, parents map[string]string) replay.Batch {
	return func() (sessions []*replay.Session, problems []*replay.Problem) {
		steps := map[string][]replay.Step{}
		for _, member := range members {
			some, more := member()
			sessions, problems = append(sessions, some...), append(problems, more...)
			for _, s := range some {
				steps[s.ID] = s.Steps
			}
		}
		for _, s := range sessions {
			first := &s.Steps[0]
			first.Parent, first.Past = parents[s.ID], steps[parents[s.ID]]
			if later := slices.IndexFunc(first.Past, func(step replay.Step) bool { return !step.Time.Before(first.Time) }); later >= 0 {
				first.Past = first.Past[:later]
			}
		}
		return sessions, problems
	}
}
