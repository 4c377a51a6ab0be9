package load

import (
	"errors"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Sources reads a folder as the given layer, over the layers below it as they are on disk.
func (s *Stack) Sources(dir string, layer policy.Layer) (sources compiler.Sources, err error) {
	reading := (&Folder{Dir: dir, Layer: layer}).Read()
	sources = compiler.Sources{Dir: dir, Files: reading.Files, Layer: layer}
	var below compiler.Sources
	switch layer {
	case policy.Project:
		sources.Untrusted = !s.trusted.Has(dir, reading.Files)
		below, err = s.Sources(s.User.Dir, policy.User)
		sources.Below = &below
	case policy.User:
		if below, err = s.Sources(s.Managed.Dir, policy.Managed); len(below.Files) > 0 {
			sources.Below = &below
		}
	default:
	}
	return sources, errors.Join(reading.Err, err)
}

// Examine compiles sources as they are. If they are sound and no project's, projects are laid over them from then on.
func (s *Stack) Examine(sources compiler.Sources) *compiler.Analysis {
	analysis := s.analyze(sources, compiler.Options{})
	if !analysis.Diagnostics.Failed() && sources.Layer != policy.Project {
		s.base.Store(&layered{policy: analysis.Policy, sources: sources})
	}
	return analysis
}

// Open is [Stack.Examine] for a folder, as the layer that it is. An error in the policy is a [lang.Diagnostics].
func (s *Stack) Open(dir string) (*compiler.Analysis, error) {
	sources, err := s.Sources(dir, s.LayerOf(dir))
	if err != nil {
		return nil, err
	}
	analysis := s.Examine(sources)
	if analysis.Diagnostics.Failed() {
		return nil, analysis.Diagnostics
	}
	return analysis, nil
}
