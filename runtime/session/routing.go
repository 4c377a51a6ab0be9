package session

// Routing is what a session remembers of the models chosen for it.
type Routing struct {
	Latest Routed
}

// Routed is a prompt and the model that is answering it.
type Routed struct {
	ID    string `json:"id,omitempty"`
	Model string `json:"model,omitempty"`

	// While Listening, the tools' results are evidence about the model. These are the chances
	// that it is right, should the latest tool succeed or fail.
	Listening bool    `json:"listening,omitempty"`
	IfSuccess float64 `json:"if_success,omitempty"`
	IfFailure float64 `json:"if_failure,omitempty"`
}

// A RoutingChange is what one event did to a session's [Routing].
type RoutingChange struct {
	Latest *Routed `json:"latest,omitempty"`
}

func (r *Routing) apply(c *RoutingChange) {
	if c.Latest != nil {
		r.Latest = *c.Latest
	}
}
