package cellib

import "github.com/bdsl-lang/bdsl/runtime/judge"

// A Judge puts questions to outside classifiers. A scope has none where nothing may leave the machine.
type Judge interface {
	Ask(service *judge.Service, state any, questions []judge.Question) ([]judge.Answer, error)
}
