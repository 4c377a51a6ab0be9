package shell

import (
	"strings"
	"unicode"
)

var patchHeaders = []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ", "+++ b/", "--- a/"}

// PatchedFiles returns the files that a patch changes, in git's format or in that of apply_patch.
func PatchedFiles(patch string) (files []string) {
	for line := range strings.Lines(patch) {
		// apply_patch takes a header after any kind of space.
		if line = strings.TrimLeftFunc(line, unicode.IsSpace); len(line) < 4 || line[0] != line[2] {
			continue
		}
		for _, header := range patchHeaders {
			if name, ok := strings.CutPrefix(line, header); ok {
				files = append(files, strings.TrimSpace(name))
			}
		}
	}
	return files
}
