package session

// Routing is what a session remembers of the models chosen for it.
type Routing struct{}

// A RoutingChange is what one event did to a session's [Routing].
type RoutingChange struct{}

func (r *Routing) apply(*RoutingChange) {}
