package taint

import (
	"bytes"
	"strings"
)

const (
	groupSize       = 4 // of account and card numbers as people write them
	shortestNumber  = 5
	shortestGrouped = 9 // a date has 8 digits
)

// part finds the values in a run without separators.
func (w *walker) part(s string, seen uint16) {
	for s != "" && classes[s[len(s)-1]]&(dot|joiner|at) != 0 {
		s = s[:len(s)-1]
	}
	for s != "" && classes[s[0]]&(joiner|at) != 0 {
		s = s[1:]
	}
	if len(s) < shortestValue {
		return
	}
	if seen&upper != 0 {
		w.decoded(fromBase64(strings.TrimLeft(s, ".")))
	}
	switch {
	case seen&slash != 0:
		w.path(s, seen)
	case seen&at != 0 && isDotted(s[strings.LastIndexByte(s, '@')+1:]):
		w.value(kindAddress, s)
	case seen&(letter|foreign) == 0:
		w.number(s)
	case seen&dot != 0 && isDotted(s):
		w.dotted(s)
	case seen&digit != 0 && !startsWithDate(s):
		w.value(kindID, s)
	}
}

// url finds the values in what follows a scheme, and returns its query and fragment.
func (w *walker) url(s string) (rest string) {
	if end := strings.IndexAny(s, "?#&"); end >= 0 {
		s, rest = s[:end], s[end+1:]
	}
	host, path, _ := strings.Cut(strings.TrimRight(s, ".:"), "/")
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	if host == "" {
		w.part(path, slash|letter)
	} else {
		w.located(host, path)
	}
	return rest
}

func (w *walker) located(host, path string) {
	host, _ = withoutWWW(strings.TrimSuffix(host, "."))
	if path = strings.TrimSuffix(strings.TrimRight(path, "/"), ".git"); path != "" {
		w.value(kindURL, host, "/", path)
	}
	w.value(kindHost, host)
	for segment := range strings.SplitSeq(path, "/") {
		if strings.Contains(segment, "@") {
			w.part(segment, at|letter)
		} else {
			w.decoded(fromBase64(segment))
		}
	}
}

// path knows a file by its last two names, since one file has many spellings before those.
func (w *walker) path(s string, seen uint16) {
	if first, rest, _ := strings.Cut(s, "/"); seen&dot != 0 && first != "" && first[0] != '.' && (isDotted(first) || isIPv4(first)) {
		w.located(first, rest)
		return
	}
	if seen&letter == 0 {
		return
	}
	s = strings.Trim(s, "/")
	last := strings.LastIndexByte(s, '/')
	folder := s[:max(last, 0)]
	folder, base := folder[strings.LastIndexByte(folder, '/')+1:], s[last+1:]
	if strings.Trim(folder, ".") != "" {
		w.value(kindPath, folder, "/", base)
	} else if !isDotted(base) {
		w.value(kindPath, base)
	}
	if isDotted(base) {
		w.value(kindName, base)
	}
}

func (w *walker) dotted(s string) {
	if host, ok := withoutWWW(s); ok {
		w.value(kindHost, host)
	} else {
		w.value(kindName, s)
	}
}

// number takes an IP address as it is, and any other number by its digits. Dates and amounts are not distinctive.
func (w *walker) number(s string) {
	switch {
	case len(s) < shortestNumber:
	case isIPv4(s):
		w.value(kindHost, s)
	case allOf(s, digit):
		w.value(kindNumber, s)
	case allOf(s, digit|joiner):
		if digits := strings.ReplaceAll(s, "-", ""); len(digits) >= shortestGrouped {
			w.value(kindNumber, digits)
		}
	}
}

// grouped reads a number such as DE89 3704 0044 0532 at start. It returns its end, or 0 if there is none.
func (w *walker) grouped(s string, start int) int {
	const mostGroups = 9
	end, groups := start+groupSize, 1
	for size := groupSize; size == groupSize && groups < mostGroups && end < len(s) && s[end] == ' '; groups++ {
		for size = 0; end+1+size < len(s) && classes[s[end+1+size]]&(upper|digit) != 0; size++ {
		}
		next := end + 1 + size
		if size == 0 || size > groupSize || next < len(s) && classes[s[next]]&^dot != 0 ||
			groups > 1 && classes[s[next-1]] != digit {
			break
		}
		end = next
	}
	if groups < 3 || !allOf(s[start:start+groupSize], upper|digit) {
		return 0
	}
	kind := kindID
	if classes[s[start]] == digit {
		kind = kindNumber
	}
	w.value(kind, strings.ReplaceAll(s[start:end], " ", ""))
	return end
}

// value emits the pieces as one value in lower case.
func (w *walker) value(kind string, pieces ...string) {
	w.buf = w.buf[:0]
	for _, piece := range pieces {
		w.buf = append(w.buf, piece...)
	}
	if w.buf = toLower(w.buf); len(w.buf) >= shortestValue {
		w.emit(kind, w.buf)
	}
}

// toLower changes ASCII text in place.
func toLower(text []byte) []byte {
	var all byte
	for i, b := range text {
		text[i] = b | byte(classes[b]&upper)<<4
		all |= b
	}
	if all >= 0x80 {
		return bytes.ToLower(text)
	}
	return text
}

func withoutWWW(host string) (string, bool) {
	if len(host) > 4 && host[3] == '.' && strings.EqualFold(host[:3], "www") {
		return host[4:], true
	}
	return host, false
}

// isDotted reports whether s ends as a host or a file does: a dot, then two or more characters of which the first is a letter.
func isDotted(s string) bool {
	i := strings.LastIndexByte(s, '.')
	return i >= 0 && i+2 < len(s) && classes[s[i+1]]&(letter|foreign) != 0
}

func isIPv4(s string) bool { return allOf(s, digit|dot) && strings.Count(s, ".") == 3 }

func startsWithDate(s string) bool {
	return len(s) >= len("2006-01-02") && s[4] == '-' && s[7] == '-' && allOf(s[:10], digit|joiner)
}

func allOf(s string, class uint16) bool {
	for i := range len(s) {
		if classes[s[i]]&class == 0 {
			return false
		}
	}
	return true
}
