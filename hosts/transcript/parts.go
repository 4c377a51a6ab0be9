package transcript

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/inspect/replay"
)

// joinParts hands each transcript the files that are part of its session, in place of their being read alone.
func (known *formats) joinParts(files []File) []File {
	sessions := map[string]*File{}
	for i, f := range files {
		if session, ok := strings.CutSuffix(strings.TrimSuffix(f.Path, ".gz"), ".jsonl"); ok && f.err == nil {
			sessions[filepath.ToSlash(filepath.Clean(session))] = &files[i]
		}
	}
	joined := map[string]bool{}
	for _, f := range files {
		path := filepath.ToSlash(filepath.Clean(f.Path))
		for _, format := range known.hosts {
			if format.PartOf == nil {
				continue
			}
			if whole := sessions[format.PartOf(path)]; whole != nil {
				whole.parts, whole.host, joined[f.Path] = append(whole.parts, f), format.Host, true
			}
		}
	}
	return slices.DeleteFunc(files, func(f File) bool { return joined[f.Path] })
}

// Beside returns, as [Format.PartOf] does, the first transcript that matches a glob from a file's folder.
func Beside(path, glob string) string {
	literal := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(filepath.Dir(path))
	if found, _ := filepath.Glob(filepath.Join(literal, glob+".jsonl")); len(found) > 0 {
		return filepath.ToSlash(strings.TrimSuffix(found[0], ".jsonl"))
	}
	return ""
}

// withParts reads a file and its parts as one, with each step at its time.
func (f File) withParts(meter io.Writer) replay.Batch {
	others := f.parts
	f.parts = nil
	return func() (sessions []*replay.Session, problems []*replay.Problem) {
		add := func(b replay.Batch) bool {
			parts, more := b()
			problems = append(problems, more...)
			for _, part := range parts {
				same := func(s *replay.Session) bool { return s.ID == part.ID && s.Source == f.host }
				if i := slices.IndexFunc(sessions, same); i >= 0 {
					sessions[i].Steps = interleave(sessions[i].Steps, part.Steps)
				} else {
					sessions = append(sessions, part)
				}
			}
			return true
		}
		for _, part := range append([]File{f}, others...) {
			part.batches(meter, add)
		}
		return sessions, problems
	}
}

// interleave keeps the order of each list, whose times need not rise.
func interleave(a, b []replay.Step) []replay.Step {
	both := make([]replay.Step, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if b[0].Time.Before(a[0].Time) {
			both, b = append(both, b[0]), b[1:]
		} else {
			both, a = append(both, a[0]), a[1:]
		}
	}
	return append(append(both, a...), b...)
}
