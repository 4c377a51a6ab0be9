package local

import (
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store"
)

// Inspect returns an engine that believes what s has learned and can read its sessions, but records
// nothing. s is the store of the governor's state folder, or nil if there is none.
func Inspect(policy *policy.Policy, projects engine.Projects, governor engine.Governor, s *store.Store) (*engine.Engine, error) {
	options := engine.Options{Governor: governor, Projects: projects, Frozen: true}
	if s == nil {
		return engine.New(policy, options), nil
	}
	learned, err := s.Sums()
	if err != nil {
		return nil, err
	}
	if options.Key, err = store.Key(governor.StateDir); err != nil {
		return nil, err
	}
	options.Archive = s
	e := engine.New(policy, options)
	e.LearnSums(learned)
	return e, nil
}
