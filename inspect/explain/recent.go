package explain

import "github.com/bdsl-lang/bdsl/store"

const listingSize = 100

// A Listing is the newest decisions of some part of the log, and what was said during and after them.
type Listing struct {
	Decisions []Entry `json:"decisions"` // newest first
	More      bool    `json:"more"`      // the filter may pick older ones too
	Feedback  []Entry `json:"feedback"`  // oldest first
	End       int64   `json:"end"`       // the last record that was looked at
}

// Recent lists the decisions that the filter picks.
func Recent(s *store.Store, filter store.Filter) (l Listing, err error) {
	if l.End = filter.Before - 1; filter.Before == 0 {
		if l.End, err = End(s); err != nil {
			return l, err
		}
	}
	filter.Types, filter.Before, filter.NewestFirst, filter.Limit = DecisionTypes(), l.End+1, true, listingSize
	if l.Decisions, err = entries(s, filter); err != nil {
		return l, err
	}
	if l.More = len(l.Decisions) == listingSize; l.More {
		filter.After = l.Decisions[listingSize-1].Seq
	}
	l.Feedback, err = entries(s, store.Filter{Types: FeedbackTypes(), After: filter.After, Before: filter.Before})
	return l, err
}

func entries(s *store.Store, filter store.Filter) ([]Entry, error) {
	all := []Entry{}
	for record, err := range s.Records(filter) {
		if err != nil {
			return nil, err
		}
		all = append(all, EntryOf(record))
	}
	return all, nil
}
