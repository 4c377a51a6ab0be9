package engine

// private reports whether the event's text must stay on this machine, by the policy or by its managed layer.
// In doubt it must: what a session has read may be in the taint that it has lost.
func (t *turn) private() bool {
	if t.managed != nil && t.managed.private() {
		return true
	}
	if always, fixed := t.policy.Private.Constant(); fixed {
		return always.True()
	}
	return t.busy != nil || t.scope.Session.Taint.Overflowed || mayHold(t.frame.Eval(t.policy.Private))
}

// Private reports whether the record's input and reason must stay on this machine.
func (r *Record) Private() bool { return r.noted().Private }
