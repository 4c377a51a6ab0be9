package cellib

// A Route is the prompt being routed and the model being rated.
type Route struct{}

func routeInputs() []Input { return nil }
