package shell

import (
	"slices"
	"strings"
)

// An option is one flag; "-rf" gives the three options "-r", "-f" and "-rf".
type option struct {
	name  string
	value string // its value, or else the word after it, which may be
	run   string // the word, if it was split into letters
}

func isOption(s string) bool { return len(s) > 1 && s[0] == '-' }

// option notes the options in args[0]. It returns the first value among them, if any, and how many
// further words that took.
func (s *synopsis) option(c *Command, args []word) (place slot, value word, used int) {
	if c.options == nil {
		c.options = make([]option, 0, 4)
	}
	value = args[0]
	name, attached, hasValue := strings.Cut(value.text, "=")
	place, known := s.options[name]
	singleDash := len(name) > 2 && name[1] != '-'
	if !known && singleDash {
		place, known = s.options[strings.ToLower(name)] // PowerShell ignores case
	}
	var meanings []string
	if !known {
		meanings, place = s.abbreviated(name)
		known = place.name != ""
	}
	run := ""
	if !known && singleDash {
		run = name
		first := len(c.options)
		for i := 1; i < len(run) && (isLetter(run[i]) || run[i]-'0' < 10); i++ {
			letter, rest := shortOption(run[i]), value.text[i+1:]
			if place, known = s.options[letter]; known && place.role != roleNone && !countsInUnits(c, run) {
				name, attached, hasValue = letter, rest, rest != ""
				break
			}
			if place, known = (slot{}), false; !slices.ContainsFunc(c.options[first:], func(o option) bool { return o.name == letter }) {
				c.options = append(c.options, option{letter, rest, run})
			}
		}
	}
	switch {
	case hasValue:
		if value.text = attached; !known {
			place.role = roleAny
		}
	case place.attached || len(args) == 1:
		value = word{}
	default:
		if value = args[1]; known && place.role != roleNone {
			used = 1
		}
	}
	c.options = append(c.options, option{name, value.text, run})
	for _, full := range meanings {
		c.options = append(c.options, option{name: full, value: value.text})
	}
	return place, value, used
}

// countsInUnits is true of tail -20c, whose letter says what the number counts, and takes no value.
func countsInUnits(c *Command, run string) bool {
	return run[1]-'0' < 10 && (c.Name == "head" || c.Name == "tail")
}

// abbreviated returns the options that start with name, and their slot if they agree on it.
// A program refuses a name that could be several, so to note them all hides nothing.
func (s *synopsis) abbreviated(name string) (meanings []string, place slot) {
	if len(s.fullNames) == 0 || name == "--" {
		return nil, place
	}
	name = strings.ToLower(name)
	start, _ := slices.BinarySearch(s.fullNames, name)
	end := start
	for ; end < len(s.fullNames) && len(s.fullNames[end]) > 2 && strings.HasPrefix(s.fullNames[end], name); end++ {
		if other := s.options[s.fullNames[end]]; end == start {
			place = other
		} else if other != place {
			place = slot{}
		}
	}
	return s.fullNames[start:end], place
}

// shortOption returns "-b" without allocating.
func shortOption(b byte) string {
	const all = "-a-b-c-d-e-f-g-h-i-j-k-l-m-n-o-p-q-r-s-t-u-v-w-x-y-z-A-B-C-D-E-F-G-H-I-J-K-L-M-N-O-P-Q-R-S-T-U-V-W-X-Y-Z-0-1-2-3-4-5-6-7-8-9"
	at := strings.IndexByte(all, b)
	return all[at-1 : at+1]
}

// unbundle turns tar's "xfC a b" into "-x -f a -C b".
func (e *entry) unbundle(args []word) []word {
	if len(args) == 0 || len(args[0].text) > 52 || strings.ContainsFunc(args[0].text, func(r rune) bool { return r > 'z' || !isLetter(byte(r)) }) { //nolint:gosec // ASCII
		return args
	}
	var spelled []word
	letters, args := args[0].text, args[1:]
	for i := range len(letters) {
		name := shortOption(letters[i])
		spelled = append(spelled, word{text: name})
		if place, ok := e.shared[name]; ok && place.role != roleNone && len(args) > 0 {
			spelled, args = append(spelled, args[0]), args[1:]
		}
	}
	return append(spelled, args...)
}
