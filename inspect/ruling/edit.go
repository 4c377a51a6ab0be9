package ruling

import (
	"bytes"
	"maps"
	"slices"

	"github.com/bdsl-lang/bdsl/compiler"
)

// An Edit is the files that were changed, each as it was and as it became. No text means no file.
type Edit map[string]struct{ before, after []byte }

func editOf(before, after *folder) Edit {
	edit := Edit{}
	for _, side := range []*folder{before, after} {
		for name := range side.sources.Files {
			if was, is := before.sources.Files[name], after.sources.Files[name]; !bytes.Equal(was, is) {
				edit[name] = struct{ before, after []byte }{was, is}
			}
		}
	}
	return edit
}

// Undo puts the files back, unless that would lose a later change or break the folder.
func (e Editor) Undo(edit Edit) error {
	j := &job{Editor: e}
	if err := j.load(); err != nil {
		return err
	}
	sources := j.before.copy()
	for _, name := range slices.Sorted(maps.Keys(edit)) {
		if !bytes.Equal(sources.Files[name], edit[name].after) {
			return refuse("%s has changed since, so it was left as it is", j.before.path(name))
		}
		if sources.Files[name] = edit[name].before; edit[name].before == nil {
			delete(sources.Files, name)
		}
	}
	after, err := j.sound(sources)
	if err == nil {
		_, err = after.save(j.before)
	}
	return err
}

func (f *folder) copy() compiler.Sources {
	sources := f.sources
	sources.Files = map[string][]byte{}
	maps.Copy(sources.Files, f.sources.Files)
	return sources
}

// sound returns the folder of some sources, if they compile and fail no test that passed before.
func (j *job) sound(sources compiler.Sources) (*folder, error) {
	after, err := j.compile(sources)
	if err != nil {
		return nil, refuse("your policy would not load: %v", err)
	}
	if broken := after.failing.Beyond(j.before.failing); len(broken) > 0 {
		return nil, refuse("a test of yours would fail; change that first: %v", broken[0])
	}
	return after, nil
}
