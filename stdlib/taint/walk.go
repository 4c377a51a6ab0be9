package taint

import (
	"encoding/base64"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

// The classes of byte that values are made of. Any other byte ends a run.
const (
	lower = 1 << iota
	upper
	digit
	dot
	slash
	at
	percent
	joiner    // - _ + ~
	separator // : = ? & #, which part the values within a run
	foreign   // not ASCII

	letter = lower | upper
	marked = digit | dot | slash | at | percent // a run without one of these is a word, or base64
)

var classes = [256]uint16{
	'a': lower, 'b': lower, 'c': lower, 'd': lower, 'e': lower, 'f': lower, 'g': lower, 'h': lower, 'i': lower,
	'j': lower, 'k': lower, 'l': lower, 'm': lower, 'n': lower, 'o': lower, 'p': lower, 'q': lower, 'r': lower,
	's': lower, 't': lower, 'u': lower, 'v': lower, 'w': lower, 'x': lower, 'y': lower, 'z': lower,
	'A': upper, 'B': upper, 'C': upper, 'D': upper, 'E': upper, 'F': upper, 'G': upper, 'H': upper, 'I': upper,
	'J': upper, 'K': upper, 'L': upper, 'M': upper, 'N': upper, 'O': upper, 'P': upper, 'Q': upper, 'R': upper,
	'S': upper, 'T': upper, 'U': upper, 'V': upper, 'W': upper, 'X': upper, 'Y': upper, 'Z': upper,
	'0': digit, '1': digit, '2': digit, '3': digit, '4': digit, '5': digit, '6': digit, '7': digit, '8': digit, '9': digit,
	'.': dot, '/': slash, '@': at, '%': percent,
	'-': joiner, '_': joiner, '+': joiner, '~': joiner,
	':': separator, '=': separator, '?': separator, '&': separator, '#': separator,
	// The UTF-8 of accented Latin, Greek and Cyrillic letters. Other lead bytes end a run, as curly quotes must.
	0xC3: foreign, 0xC4: foreign, 0xC5: foreign, 0xCE: foreign, 0xCF: foreign, 0xD0: foreign, 0xD1: foreign,
}

const (
	shortestValue  = 4
	shortestBase64 = 12
	deepestCoding  = 3
)

// A walker passes the values in text to emit, which must not keep them.
type walker struct {
	emit  func(kind string, value []byte)
	buf   []byte
	depth int // of decoding
}

func (w *walker) text(s string) {
	for i := skipPlain(s, 0); i < len(s); i = skipPlain(s, i+1) {
		seen := classes[s[i]]
		if seen == 0 {
			continue
		}
		start := i
		for i++; i < len(s); i++ {
			class := classes[s[i]]
			if class == 0 && (s[i]&0xC0 != 0x80 || classes[s[i-1]] != foreign) {
				break
			}
			seen |= class
		}
		if i-start < shortestValue || seen&marked == 0 && (seen&upper == 0 || i-start < shortestBase64) {
			continue
		}
		if i < len(s) && s[i] == '(' && seen&(slash|at|percent|separator) == 0 {
			continue // a function's name
		}
		// In quoted text, the n of \n is not the start of the value after it.
		if start > 0 && s[start-1] == '\\' && strings.IndexByte("nrt", s[start]) >= 0 {
			start++
		}
		if i-start == groupSize && seen&digit != 0 {
			if end := w.grouped(s, start); end > i {
				i = end
				continue
			}
		}
		w.run(s[start:i], seen)
	}
}

// A stride is what one byte does to the run that skipPlain is in.
type stride struct {
	keep   uint16 // no bits if it ends the run
	enough uint16 // the bit for the length at which the run is worth a look
}

var strides = sync.OnceValue(func() (table *[256]stride) {
	table = new([256]stride)
	for b, class := range classes {
		switch {
		case class&marked != 0:
			table[b] = stride{math.MaxUint16, 1 << (shortestValue - 1)}
		case class != 0 || b&0xC0 == 0x80:
			table[b] = stride{math.MaxUint16, 1 << (shortestBase64 - 1)}
		}
	}
	return table
})

// skipPlain returns the start of the next run that may hold a value. It does not branch at the
// end of a word, which a processor cannot predict.
func skipPlain(s string, from int) int {
	table := strides()
	var length, enough uint16 // length is in unary
	for i := from; i < len(s); i++ {
		step := table[s[i]]
		length, enough = (length<<1|1)&step.keep, (enough|step.enough)&step.keep
		if length&enough != 0 {
			return i + 1 - bits.Len16(length)
		}
	}
	return len(s)
}

// run finds the values in a run of value bytes, whose classes are seen.
func (w *walker) run(s string, seen uint16) {
	if seen&percent != 0 && w.decoded(unescape(s)) {
		return
	}
	if seen&(separator|percent) == 0 {
		w.part(s, seen)
		return
	}
	for s != "" {
		end, seen := 0, uint16(0)
		for ; end < len(s) && classes[s[end]]&(separator|percent) == 0; end++ {
			seen |= classes[s[end]]
		}
		if rest, ok := strings.CutPrefix(s[end:], "://"); ok {
			s = w.url(rest)
			continue
		}
		w.part(s[:end], seen)
		s = s[min(end+1, len(s)):]
	}
}

// decoded walks text that was found encoded, if any was.
func (w *walker) decoded(text string) bool {
	if text == "" || w.depth == deepestCoding {
		return false
	}
	w.depth++
	w.text(text)
	w.depth--
	return true
}

// unescape undoes URL-encoding, or returns "" if there is none. Unlike net/url it passes over a stray %.
func unescape(s string) string {
	plain := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		b := s[i]
		if b == '%' && i+2 < len(s) {
			if code, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				b, i = byte(code), i+2
			}
		}
		plain = append(plain, b)
	}
	if len(plain) == len(s) {
		return ""
	}
	return string(plain)
}

// fromBase64 returns the text that s encodes in either alphabet, or "" if it does not encode text.
func fromBase64(s string) string {
	if len(s) < shortestBase64 || strings.IndexByte(s, '.') >= 0 {
		return ""
	}
	encoding := base64.RawStdEncoding
	if strings.IndexByte(s, '-') >= 0 || strings.IndexByte(s, '_') >= 0 {
		encoding = base64.RawURLEncoding
	}
	// Nearly every candidate is an identifier, which its first bytes give away without an allocation.
	var head [shortestBase64]byte
	if n, err := encoding.Decode(head[:], []byte(s[:shortestBase64])); err != nil || !printable(head[:n]) {
		return ""
	}
	plain, err := encoding.DecodeString(s)
	if err != nil {
		return ""
	}
	return string(plain)
}

func printable(text []byte) bool {
	for _, b := range text {
		if b > '~' || b < ' ' && b != '\n' && b != '\r' && b != '\t' {
			return false
		}
	}
	return true
}
