package secrets

import (
	"slices"
	"strings"
)

// shortestRun is the least text that is worth searching in a binary file. A secret with its name is longer.
const shortestRun = 8

// Holds reports whether a file's contents hold a secret. Of a binary file only the runs of text are searched,
// since patterns are many times slower on noise.
func (m *Masker) Holds(contents string) bool {
	if strings.Contains(contents, "\x00") {
		contents = textRuns(contents)
	}
	_, masked := m.Mask(contents)
	return masked
}

func textRuns(binary string) string {
	var runs strings.Builder
	isText := func(c byte) bool { return c >= ' ' && c <= '~' || c == '\t' || c == '\n' || c == '\r' }
	// Every run that is long enough has a byte at one of these steps.
	for i := 0; i < len(binary); i += shortestRun {
		if !isText(binary[i]) {
			continue
		}
		start := i
		for start > 0 && isText(binary[start-1]) {
			start--
		}
		for i < len(binary) && isText(binary[i]) {
			i++
		}
		if i-start >= shortestRun {
			runs.WriteString(binary[start:i])
			runs.WriteByte('\n')
		}
	}
	return runs.String()
}

// Kinds returns the names of the patterns that find a secret in a file's contents, but for values that are stand-ins.
func (m *Masker) Kinds(contents string, standIn func(value string) bool) (names []string) {
	if strings.Contains(contents, "\x00") {
		contents = textRuns(contents)
	}
	for _, s := range m.outsideMarkers(contents, merged(m.find(contents))) {
		name := strings.TrimSuffix(strings.TrimPrefix(m.markers[s.pattern], markerStart), "]")
		if !slices.Contains(names, name) && !standIn(contents[s.start:s.end]) {
			names = append(names, name)
		}
	}
	return names
}
