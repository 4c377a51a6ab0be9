package compiler

// Judges is the part of a policy that this file compiles.
type Judges struct{}

func judgeForms() []Form { return nil }

func (c *compiler) linkJudges() *Judges { return nil }
