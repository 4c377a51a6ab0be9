package engine

import "fmt"

func (t *turn) route() error       { return fmt.Errorf("%w: this policy does not route", ErrInvalid) }
func (t *turn) outcome() error     { return t.route() }
func (t *turn) routeResult() error { return nil }
func (t *turn) routeUsage() error  { return nil }
