package watch

import (
	"bytes"
	"maps"
	"time"
)

// settle hides a state that editors pass through: a file that is gone keeps the text in use for a moment.
// It also returns how long until such a moment is over.
func (w *Watcher) settle(found Files, now time.Time) (state State, wait time.Duration) {
	state.Files = Files{}
	maps.Copy(state.Files, found)

	gone := map[string]time.Time{}
	for name, text := range w.kept {
		if _, present := found[name]; present {
			continue
		}
		since, known := w.gone[name]
		if !known {
			since = now
		}
		gone[name] = since
		if left := since.Add(vanishing).Sub(now); left > 0 && !w.renamed(text, found) {
			state.Files[name] = text
			if wait == 0 || left < wait {
				wait = left
			}
		}
	}
	w.gone = gone
	return state, wait
}

// renamed reports whether text has turned up under a new name. Keeping the old would define everything twice.
func (w *Watcher) renamed(text []byte, found Files) bool {
	for name, other := range found {
		if _, old := w.kept[name]; !old && bytes.Equal(text, other) {
			return true
		}
	}
	return false
}
