package session

// A loop is recognised only while fewer than this many other calls come between its turns.
const keptCalls = 1024

// recent is a map that keeps at least the keptCalls keys that were last put, and at most twice as many.
type recent[V any] struct{ Newer, Older map[uint64]V }

func (r *recent[V]) get(key uint64) V {
	if value, ok := r.Newer[key]; ok {
		return value
	}
	return r.Older[key]
}

func (r *recent[V]) put(key uint64, value V) {
	if put(&r.Newer, key, value); len(r.Newer) == keptCalls {
		r.Newer, r.Older = nil, r.Newer
	}
}

func (r *recent[V]) len() int { return len(r.Newer) + len(r.Older) }
