package compiler

// Results is the part of a policy that this file compiles.
type Results struct{}

func resultForms() []Form { return nil }

func (c *compiler) linkResults() *Results { return nil }
