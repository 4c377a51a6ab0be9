package pattern

import (
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// An extractor finds the literals that an expression needs.
//
// Every match of a sequence holds a match of each of its tails, and so one of the strings that the tail can
// start with. The extractor grows those strings part by part from each place, and keeps the rarest set.
type extractor struct {
	limit int  // on the size of a set
	fold  bool // literals are in ASCII lower case, for a search that ignores it

	headsOf map[partKey][]head // a part is reached from every place before it
}

var (
	caseSensitive = extractor{limit: 64}
	caseFolded    = extractor{limit: 128, fold: true}
)

// These fold to s and k, and would double a set at each of those letters. A case-sensitive literal ends at
// them. A folded set leaves them out, so a search must look for them as well.
const longS, kelvinSign = "\u017f", "\u212a"

// Growing a literal beyond this many parts makes it no rarer in practice.
const maxGrowth = 32

// A need is a set of literals of which every match holds one.
type need struct {
	texts []string
	cost  float64            // about how often one turns up, per byte of text
	tails [][]*syntax.Regexp // one of these sequences matches from where the literal starts
}

func (x extractor) needs(re *syntax.Regexp) need {
	x.headsOf = map[partKey][]head{}
	return x.needsBefore(re, nil)
}

// needsBefore finds literals that start in re, and may run on into the parts that follow it.
func (x extractor) needsBefore(re *syntax.Regexp, following []*syntax.Regexp) need {
	best := need{cost: math.Inf(1)}
	own := sequence(re)
	parts := append(own, following...)
	for i, part := range own {
		if best.cost < rareEnough {
			break
		}
		if i > 0 && isCharacter(part) && x.isCertain(own[i-1]) {
			continue // starting one part earlier gave the same literals, but longer
		}
		heads := []head{{open: true}}
		for _, next := range parts[i:min(i+maxGrowth, len(parts))] {
			heads = x.extend(heads, next)
			if cost := headsCost(heads); cost < best.cost {
				best = need{textsOf(heads), cost, [][]*syntax.Regexp{parts[i:]}}
			}
			if !slices.ContainsFunc(heads, isOpen) || float64(len(heads))*costOfSearching > best.cost {
				break
			}
		}
		if inner := x.needsInside(part, parts[i+1:]); inner.cost < best.cost {
			best = inner
		}
	}
	return best
}

func (x extractor) isCertain(part *syntax.Regexp) bool {
	heads := x.heads(part)
	return isCharacter(part) && len(heads) == 1 && heads[0].open
}

// needsInside looks in each branch of an alternation, or in the last round of a repetition.
func (x extractor) needsInside(part *syntax.Regexp, following []*syntax.Regexp) need {
	if part.Op != syntax.OpAlternate && part.Op != syntax.OpPlus && (part.Op != syntax.OpRepeat || part.Min == 0) {
		return need{cost: math.Inf(1)}
	}
	var union need
	for _, sub := range part.Sub {
		n := x.needsBefore(sub, following)
		union = need{append(union.texts, n.texts...), union.cost + n.cost, append(union.tails, n.tails...)}
	}
	return union
}

// A head is how a match can start. While it is open, the next part follows it directly.
type head struct {
	text string
	open bool
}

func isOpen(h head) bool { return h.open }

func closed(heads []head) []head {
	heads = slices.Clone(heads)
	for i := range heads {
		heads[i].open = false
	}
	return heads
}

// extend returns the heads after one more part of a sequence.
func (x extractor) extend(heads []head, part *syntax.Regexp) []head {
	if !slices.ContainsFunc(heads, isOpen) {
		return heads
	}
	endings, count, size := x.heads(part), 0, 0
	for _, h := range heads {
		if !h.open {
			count++
		} else if count, size = count+len(endings), size+len(endings)*(len(h.text)+1); count > x.limit {
			return closed(heads)
		}
	}
	var texts strings.Builder // one allocation serves them all
	texts.Grow(size)
	longer := make([]head, 0, count)
	for _, h := range heads {
		if !h.open {
			longer = append(longer, h)
			continue
		}
		for _, ending := range endings {
			start := texts.Len()
			texts.WriteString(h.text)
			texts.WriteString(ending.text)
			longer = append(longer, head{texts.String()[start:], ending.open})
		}
	}
	return longer
}

// heads returns how a part can start. The caller must not change them.
func (x extractor) heads(part *syntax.Regexp) []head {
	key := partKey{part: part}
	if part.Op == syntax.OpLiteral {
		key = partKey{letter: part.Rune[0], flags: part.Flags}
	}
	if x.headsOf[key] == nil {
		x.headsOf[key] = x.findHeads(part)
	}
	return x.headsOf[key]
}

// A partKey names a letter by its value, since [sequence] makes those afresh.
type partKey struct {
	part   *syntax.Regexp
	letter rune
	flags  syntax.Flags
}

func (x extractor) findHeads(part *syntax.Regexp) []head {
	unknown, empty := []head{{}}, []head{{open: true}}
	var all []head
	switch {
	case isAssertion(part) || part.Op == syntax.OpEmptyMatch:
		return empty
	case isCharacter(part):
		for _, c := range characters(part) {
			h := head{c, c != longS && c != kelvinSign}
			if x.fold && !h.open {
				continue
			}
			if x.fold && c[0] < utf8.RuneSelf {
				h.text = strings.ToLower(c)
			}
			if !slices.Contains(all, h) {
				all = append(all, h)
			}
		}
	default:
		for _, sub := range part.Sub {
			heads := empty
			for _, next := range sequence(sub) {
				heads = x.extend(heads, next)
			}
			all = append(all, heads...)
		}
		if part.Op != syntax.OpAlternate && part.Op != syntax.OpQuest {
			all = closed(all)
		}
		if part.Op == syntax.OpQuest || part.Op == syntax.OpStar || part.Op == syntax.OpRepeat && part.Min == 0 {
			all = append(all, empty...)
		}
	}
	if len(all) == 0 {
		return unknown
	}
	return all
}

func textsOf(heads []head) []string {
	texts := make([]string, len(heads))
	for i, h := range heads {
		texts[i] = h.text
	}
	return texts
}

// Each literal costs a little however rare it is, so that a few long ones beat many slightly longer ones.
const costOfSearching = 1e-7

// A set this cheap ends the search for a better one.
const rareEnough = 1.1 * costOfSearching

func headsCost(heads []head) float64 {
	total := 0.0
	for _, h := range heads {
		if h.text == "" {
			return math.Inf(1)
		}
		chance := 1.0
		for _, b := range []byte(h.text) {
			chance *= frequency(b)
		}
		total += chance + costOfSearching
	}
	return total
}

// frequency is a rough chance of b in commands and source code, given the byte before it.
func frequency(b byte) float64 {
	switch {
	case b == ' ':
		return 0.3
	case 'a' <= b && b <= 'z':
		return 0.15
	case b >= utf8.RuneSelf:
		return 0.01
	}
	return 0.1
}

// withoutExtensions sorts texts, and drops each that starts with another.
func withoutExtensions(texts []string) (kept []string) {
	slices.Sort(texts)
	for _, text := range texts {
		if kept == nil || !strings.HasPrefix(text, kept[len(kept)-1]) {
			kept = append(kept, text)
		}
	}
	return kept
}

// withoutSupersets drops each text that holds another.
func withoutSupersets(texts []string) []string {
	texts = withoutExtensions(texts)
	// None now starts with another, so only the last that sorts no later than a string can be its start.
	startsWithOne := func(s string) bool {
		at, found := slices.BinarySearch(texts, s)
		return found || at > 0 && strings.HasPrefix(s, texts[at-1])
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		for i := 1; i < len(text); i++ {
			if startsWithOne(text[i:]) {
				return true
			}
		}
		return false
	})
}
