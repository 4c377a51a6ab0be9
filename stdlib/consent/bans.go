package consent

import (
	"math/bits"
	"path"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/safetext"
)

// MaxBans is how many bans a session keeps.
const MaxBans = 128

const (
	longestQuote = 160 // in characters
	deepestName  = 6   // the most folders in a name that a ban is compared with
	mostNames    = 64  // in one ban; to leave out the rest only widens it
)

// A Ban is something that the user has forbidden. But for its quote, it holds their words only as keyed hashes.
type Ban struct {
	Quote    string   `json:"quote,omitempty"`
	Action   string   `json:"action,omitempty"` // one of Actions, or "" for any other verb, which is then the first name
	Names    []uint64 `json:"names,omitempty"`
	Refers   bool     `json:"refers,omitempty"`   // its object is a pronoun, and Names are a guess
	Sweeping bool     `json:"sweeping,omitempty"` // it has no object, or one such as "anything"
	Literal  bool     `json:"literal,omitempty"`  // it names a path
	Standing bool     `json:"standing,omitempty"` // a wish sets it aside for one request, and does not lift it
	Partial  bool     `json:"partial,omitempty"`  // it is on one sort of change, or has an exception
	Passing  bool     `json:"passing,omitempty"`  // it is for one request
	Aside    bool     `json:"aside,omitempty"`
}

// A Hash is a keyed hash of a word.
type Hash func(string) uint64

// Bans returns the bans that hold after an utterance, and what it requests. It does not change those that it is given.
func (g *Grammar) Bans(before []Ban, u Utterance, hash Hash) ([]Ban, *Request) {
	readings := g.hear(u)
	bans, request := slices.Clone(before), g.request(readings)
	if u.Question == "" && !request.carriesOn {
		bans = slices.DeleteFunc(bans, func(b Ban) bool { return b.Passing })
		for i := range bans {
			bans[i].Aside = false
		}
	}
	// A bare wish lifts no ban from its own prompt: "push the fix, but do not push to main".
	var added []Ban
	for _, r := range readings {
		if r.assents && len(r.clauses) == 0 { // "yes, go ahead"
			for words := split(r.text); len(words) > 0; words = words[1:] {
				if m := g.actions.at(words); m.length > 0 {
					bans = g.lift(bans, &clause{words: words[:m.length]}, hash)
					break
				}
			}
		}
		for c, strange := range g.doubts(r) {
			switch {
			case len(c.words) == 0 || c.isFenced():
			case c.mood == ban:
				if b := g.ban(c, hash); b.Action != "" || b.Names != nil {
					b.Quote = quote(r.text, c)
					added = keep(added, b)
				}
			case c.mood == wish && strange == nil:
				if bans = g.lift(bans, c, hash); c.lifts {
					added = g.lift(added, c, hash)
				}
			}
		}
	}
	return Join(bans, added), request
}

// Join returns earlier bans and later ones together, each once and within the limit.
func Join(earlier, later []Ban) []Ban {
	bans := slices.Clone(earlier)
	for _, b := range later {
		bans = keep(bans, b)
	}
	return bans
}

// quote returns a ban's sentence, or as much of it as leads to the ban and fits.
func quote(text string, c *clause) string {
	start, end := c.sentence[0].start, c.sentence[len(c.sentence)-1].end
	if end-start > longestQuote {
		const lead = 4
		at, _ := slices.BinarySearchFunc(c.sentence, c.words[0].start, func(w word, start int) int { return w.start - start })
		start = c.sentence[max(0, at-lead)].start
	}
	return safetext.Cut(strings.Join(strings.Fields(text[start:min(end, start+4*longestQuote)]), " "), longestQuote)
}

// keep adds a ban. Past the limit the oldest goes, but one on a whole kind of action last.
func keep(bans []Ban, b Ban) []Ban {
	bans = slices.DeleteFunc(bans, func(old Ban) bool {
		same := old.Action == b.Action && old.Refers == b.Refers && old.Sweeping == b.Sweeping && old.Partial == b.Partial &&
			slices.Equal(old.Names, b.Names)
		b.Standing = b.Standing || same && old.Standing
		b.Passing = b.Passing && (!same || old.Passing)
		return same
	})
	if len(bans) == MaxBans {
		oldest := max(0, slices.IndexFunc(bans, func(old Ban) bool { return old.Action == "" }))
		if bans[oldest].Action != "" {
			oldest = max(0, slices.IndexFunc(bans, func(old Ban) bool { return old.Names != nil }))
		}
		bans = slices.Delete(bans, oldest, oldest+1)
	}
	return append(bans, b)
}

func (g *Grammar) ban(c *clause, hash Hash) Ban {
	b := Ban{Refers: c.refers, Standing: c.standing}
	b.Passing = !c.standing && g.hasExtent(c.sentence[:min(len(c.sentence), lookaround)], passing)
	b.Partial = g.extents.at(c.words).is(partial) || g.extents.at(c.after()).is(excepting)
	object := c.words
	for _, words := range g.carried(c.words) {
		m := g.actions.at(words)
		if m.length == 0 {
			continue
		}
		// After a program's name, "add" and "apply" are that program's own verbs.
		if action := Actions[bits.TrailingZeros64(uint64(m.roles))]; action != editing || g.names(c.words[:len(c.words)-len(words)]) == nil {
			b.Action, object = action, slices.Concat(words[m.fixed:max(m.fixed, m.length-1)], words[m.length:])
		}
		break
	}
	if c.thing {
		b.Action, object = editing, c.words
	}
	names := g.names(object)
	if b.Action != "" && c.refers && names == nil {
		names = slices.DeleteFunc(slices.Clone(c.referent), func(w word) bool { return !isPath(w) })
	} else {
		b.Refers = false
	}
	b.Sweeping = names == nil && !c.refers && !c.thing && (len(object) == 0 || g.has(object, sweeping))
	b.Literal = slices.ContainsFunc(names, isPath)
	for _, w := range names[:min(len(names), mostNames)] {
		b.Names = append(b.Names, hash(g.key(w)))
	}
	return b
}

// after returns the rest of a clause's sentence.
func (c *clause) after() []word {
	at, _ := slices.BinarySearchFunc(c.sentence, c.words[len(c.words)-1].end, func(w word, end int) int { return w.start - end })
	return c.sentence[at:]
}

func isPath(w word) bool { return w.code && w.text[0] != '-' && strings.ContainsAny(w.text, "./") }

// names returns the words that say which calls are meant. A path says it alone, unless it is only where something is.
func (g *Grammar) names(object []word) (names []word) {
	placed := false
	for i, w := range object {
		switch {
		case isPath(w) && !placed && g.isPlain(names):
			return []word{w}
		case g.is(w, place):
			placed = names != nil
		case !g.is(w, vague|sweeping|determiner|pronoun|small|standing|infinitive) && !g.at(object[i:i+1]).is(filler):
			names = append(names, w)
		}
	}
	return names
}

// isPlain reports whether words only describe what follows them, and are no command.
func (g *Grammar) isPlain(words []word) bool { return len(words) == 0 || !g.isVerb(words) }

func (g *Grammar) key(w word) string {
	if !w.code {
		return g.stem(w.text)
	}
	return strings.TrimSuffix(strings.TrimLeft(strings.TrimPrefix(strings.TrimRight(w.text, "/*"), "./"), "@~/"), "'s")
}

// lift applies a wish to the bans that it goes against.
func (g *Grammar) lift(bans []Ban, c *clause, hash Hash) []Ban {
	if len(bans) == 0 {
		return bans
	}
	var (
		actions role
		verbs   []uint64
	)
	for _, words := range g.carried(c.words) {
		actions |= g.actions.at(words).roles
		if names := g.names(words); names != nil {
			verbs = append(verbs, hash(g.key(names[0])))
		}
	}
	named := g.keys([]string{spell(slices.Concat(c.words, c.referent))}, hash)
	works := g.extents.at(c.words).is(working) && !g.hasExtent(c.words, study)
	kept := bans[:0]
	for _, b := range bans {
		same := b.Action == "" && slices.Contains(verbs, b.Names[0]) || b.Action != "" && actions&(1<<slices.Index(Actions, b.Action)) != 0
		if same && (b.Refers && c.refers || b.isAmong(named)) || works && b.Action == editing && b.Sweeping {
			if b.Aside = true; !b.Standing || c.lifts {
				continue
			}
		}
		kept = append(kept, b)
	}
	return kept
}

// Waive returns the bans that hold once the user has let a call break those at some indexes.
// One that names a path, or says never, only stands aside until the next request.
func Waive(before []Ban, indexes []int) []Ban {
	bans := []Ban{}
	for i, b := range before {
		waived := slices.Contains(indexes, i)
		if b.Aside = b.Aside || waived; !waived || b.Literal || b.Standing {
			bans = append(bans, b)
		}
	}
	return bans
}

// Covers reports whether the texts, which are a call's words or paths, have every name in a ban.
func (g *Grammar) Covers(b *Ban, texts []string, hash Hash) bool {
	return b.Names == nil || b.isAmong(g.keys(texts, hash))
}

func (b *Ban) isAmong(keys map[uint64]bool) bool {
	return !slices.ContainsFunc(b.Names, func(name uint64) bool { return !keys[name] })
}

// keys returns every way in which a ban could name some texts: by a word, an extension, or part of a path.
func (g *Grammar) keys(texts []string, hash Hash) map[uint64]bool {
	keys := map[uint64]bool{}
	for _, text := range texts {
		text = strings.ToLower(text)
		for plain := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlphanumeric(r) }) {
			keys[hash(plain)], keys[hash(g.stem(plain))] = true, true
		}
		for _, w := range split(text) {
			option, _, _ := strings.Cut(w.text, "=")
			keys[hash(option)], keys[hash(path.Ext(w.text))], keys[hash(g.key(w))] = true, true, true
			folders := strings.Split(g.key(w), "/")
			for from := range folders {
				for to := from + 1; to <= min(len(folders), from+deepestName); to++ {
					keys[hash(strings.Join(folders[from:to], "/"))] = true
				}
			}
		}
	}
	return keys
}
