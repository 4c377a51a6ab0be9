package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	plainHeaders = []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "}
	moveHeaders  = []string{"rename from ", "rename to ", "copy to "}
	// What is on the line before +++ in a unified diff, and before --- in a context diff, where stars also frame each hunk.
	firstOfPair = map[byte]string{'+': "--- ", '-': "*** "}
)

// PatchedFiles returns the files that a patch may change. It is in a format of diff, git or apply_patch.
func PatchedFiles(patch string) (files []string) {
	previous := ""
	for line := range strings.Lines(patch) {
		// Both patch and apply_patch take a header after spaces.
		line = strings.TrimLeftFunc(line, unicode.IsSpace)
		if name, ok := cutHeader(line, plainHeaders...); ok {
			files = append(files, name)
		} else if name, ok := cutHeader(line, moveHeaders...); ok {
			files = append(files, diffName(name))
		} else if pair, ok := cutHeader(line, "diff --git "); ok {
			// An empty file, a binary one or a change of mode has no other header. Then the two names are equally long.
			if half := len(pair) / 2; strings.HasPrefix(pair[half:], " ") {
				files = append(files, stripped(diffName(pair[half+1:]))...)
			}
		} else if name, ok := cutHeader(line, "+++ ", "--- "); ok {
			old, paired := cutHeader(previous, firstOfPair[line[0]])
			if name = diffName(name); paired && !strings.HasSuffix(old, "****") {
				files = append(append(files, stripped(diffName(old))...), stripped(name)...)
			} else if strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/") {
				files = append(files, stripped(name)...)
			}
		}
		previous = line
	}
	return slices.Compact(files)
}

func cutHeader(line string, headers ...string) (rest string, ok bool) {
	for _, header := range headers {
		if rest, ok := strings.CutPrefix(line, header); ok {
			return strings.TrimSpace(rest), true
		}
	}
	return "", false
}

// diffName undoes the quoting of an unusual name, and drops the time after it.
func diffName(field string) string {
	field, _, _ = strings.Cut(field, "\t")
	if name, err := strconv.Unquote(field); err == nil && field[0] == '"' {
		return name
	}
	return field
}

// stripped returns what a name in a diff may stand for, as the patch does not say whether its first folder is to be dropped.
func stripped(name string) []string {
	switch first, rest, nested := strings.Cut(name, "/"); {
	case name == "/dev/null":
		return nil
	case !nested || first == "":
		return []string{name}
	case first == "a" || first == "b":
		return []string{rest}
	default:
		return []string{name, rest}
	}
}
