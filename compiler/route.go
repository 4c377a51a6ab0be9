package compiler

// Routing is the part of a policy that this file compiles.
type Routing struct{}

func routeForms() []Form { return nil }

func (c *compiler) linkRouting() *Routing { return nil }
