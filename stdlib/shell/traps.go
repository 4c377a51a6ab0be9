package shell

// A trap is code that the shell keeps for later. Its variables are read when it runs, which may be
// at any time, so it is walked where it is set, when one of them changes, at each exit, and at the
// end of its shell.
type trap struct {
	owner *Command
	code  word
	seen  moment // of its latest walk
}

// A moment tells whether anything that a trap can read has changed.
type moment struct {
	bindings, functions int
	dir                 string
}

func (w *walker) setTrap(c *Command, code word) {
	c.Wraps = true
	w.traps = append(w.traps, &trap{owner: c, code: code, seen: moment{bindings: -1}})
	w.springTraps(len(w.traps) - 1)
}

// springTraps walks the traps from the given one on.
func (w *walker) springTraps(first int) {
	now := moment{len(w.undo), len(w.functions), w.dir}
	for _, t := range w.traps[first:] {
		if t.seen == now || !w.spend(stepCost) {
			continue
		}
		t.seen = now
		w.inside(t.owner, false, func() stream {
			w.dir, w.traps = now.dir, nil
			return w.runText(t.owner, t.code, stream{})
		})
	}
}
