package engine

// review fills in the reply to a result.
func (t *turn) review() {
	if output, masked := t.policy.Secrets.MaskJSON(t.event.Output); masked {
		t.reply.Output = output
	}
}
