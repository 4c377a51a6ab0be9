package secrets

import (
	"slices"
	"strings"
)

const (
	shortestSecret = 4  // a shorter value would be found in every other word
	tellingStart   = 24 // so much of a value is masked even if the rest is missing
	maxOverlaps    = 8  // how many values may cover each byte before overlaps go unsought
)

// Knowing returns a masker that also masks these values wherever they stand: in any case, however a shell would
// quote them, and cut short before an ellipsis.
func (m *Masker) Knowing(secrets []Secret) *Masker {
	if len(secrets) == 0 {
		return m
	}
	knowing := *m
	knowing.known = newKnown(secrets)
	return &knowing
}

// known finds given values in a text, in time that hardly depends on their number.
type known struct {
	values []Secret // bare, and sorted
	starts [1 << 16]bool
}

func newKnown(secrets []Secret) *known {
	k := &known{}
	for _, s := range secrets {
		if s.value = bare(s.value); len(s.value) >= shortestSecret {
			k.values, k.starts[startOf(s.value)] = append(k.values, s), true
		}
	}
	slices.SortFunc(k.values, func(a, b Secret) int {
		if order := strings.Compare(a.value, b.value); order != 0 {
			return order
		}
		return a.pattern - b.pattern
	})
	k.values = slices.CompactFunc(k.values, func(a, b Secret) bool { return a.value == b.value })
	return k
}

// startOf hashes the first [shortestSecret] bytes.
func startOf(text string) uint16 {
	const spread = 2654435761
	return uint16((uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24) * spread >> 16)
}

func (k *known) find(text string) (found []span) {
	if k == nil || len(k.values) == 0 {
		return nil
	}
	letters, budget := bare(text), maxOverlaps*len(text)
	for at := 0; at+shortestSecret <= len(letters); at++ {
		if !k.starts[startOf(letters[at:])] {
			continue
		}
		if length, pattern := k.longestAt(letters[at:]); length > 0 {
			found = append(found, span{at, at + length, at, pattern})
			// Another value may start inside this one. In text that repeats itself, looking for it is quadratic.
			if budget -= length; budget < 0 {
				at += length - 1
			}
		}
	}
	found, place := merged(found), places{text: text}
	for i, s := range found {
		found[i].start, found[i].end = place.of(s.start), place.of(s.end-1)+1
	}
	return found
}

// longestAt returns the length of the value that text starts with, or 0.
func (k *known) longestAt(text string) (length, pattern int) {
	for sought := text; len(sought) >= shortestSecret; {
		// The values that share most with a text are its neighbours in their order.
		i, _ := slices.BinarySearchFunc(k.values, sought, func(s Secret, text string) int { return strings.Compare(s.value, text) })
		most := 0
		for _, s := range k.values[max(i-1, 0):min(i+1, len(k.values))] {
			shared := sharedStart(s.value, sought)
			cut := shared >= shortestSecret && strings.HasPrefix(text[shared:], "…")
			if shared > length && (shared == len(s.value) || shared >= tellingStart || cut) {
				length, pattern = shared, s.pattern
			}
			most = max(most, shared)
		}
		if length > 0 {
			break
		}
		sought = sought[:min(most, len(sought)-1)] // a shorter value may start both
	}
	return length, pattern
}

func sharedStart(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// bare returns text in lower case, without anything that a shell may add to it in quoting.
func bare(text string) string {
	letters := make([]byte, 0, len(text))
	for i := range len(text) {
		if c := text[i]; 'A' <= c && c <= 'Z' {
			letters = append(letters, c+'a'-'A')
		} else if !isQuoting[c] {
			letters = append(letters, c)
		}
	}
	return string(letters)
}

var isQuoting = [256]bool{'\'': true, '"': true, '\\': true, '$': true, '\n': true, '\r': true}

// places finds where the bytes of [bare] came from. It only moves forwards.
type places struct {
	text        string
	at, letters int
}

func (p *places) of(letter int) int {
	for ; isQuoting[p.text[p.at]] || p.letters < letter; p.at++ {
		if !isQuoting[p.text[p.at]] {
			p.letters++
		}
	}
	return p.at
}
