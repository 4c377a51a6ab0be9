package session

// Routing is what a session remembers of the models chosen for it.
type Routing struct {
	Latest Routed
	Used   map[string]Usage // by model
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

// Quantities names what a turn uses, in the order of a [Usage].
var Quantities = [...]string{"seconds", "input_tokens", "output_tokens", "cache_read", "cache_write"}

// Usage is how much of each quantity some turns used.
type Usage [len(Quantities)]Total

// A Total is a sum, and the number of turns that reported a part of it.
type Total struct {
	Sum   float64 `json:"sum"`
	Turns float64 `json:"turns"`
}

// A RoutingChange is what one event did to a session's [Routing].
type RoutingChange struct {
	Latest *Routed          `json:"latest,omitempty"`
	Used   map[string]Usage `json:"used,omitempty"` // new values
}

func (r *Routing) apply(c *RoutingChange) {
	if c.Latest != nil {
		r.Latest = *c.Latest
	}
	for model, usage := range c.Used {
		if r.Used == nil {
			r.Used = map[string]Usage{}
		}
		r.Used[model] = usage
	}
}
