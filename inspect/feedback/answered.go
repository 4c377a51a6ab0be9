package feedback

import (
	"cmp"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
	"github.com/bdsl-lang/bdsl/store"
)

// recent is how many calls and answers are looked through.
const recent = 5000

// LatestAnswered returns the latest call that was answered, or whose verdict earlier answers had a part in.
// It keeps to the project that holds dir, if the log knows of one.
func LatestAnswered(s *store.Store, dir string) (*engine.Record, error) {
	var anywhere *engine.Record
	answered, inProject := map[[2]string]bool{}, false
	for record, err := range s.Records(store.Filter{Types: []string{wire.Call, wire.Answer}, NewestFirst: true, Limit: recent}) {
		if err != nil {
			return nil, err
		}
		call := [2]string{record.Event.Session, record.Event.ID}
		if record.Event.Type == wire.Answer {
			answered[call] = true
			continue
		}
		here := shell.Within(dir, record.Project())
		if inProject = inProject || here; answered[call] || record.HadPrecedent() {
			if anywhere = cmp.Or(anywhere, record); here {
				return record, nil
			}
		}
	}
	if anywhere == nil || inProject {
		return nil, store.ErrNoRecord
	}
	return anywhere, nil
}
