package words

import "math/bits"

// A sentence is cut after this many bytes: code and logs have none.
const longestSentence = 320

// after returns the end of the nth sentence that ends after position at, which ends a word.
func after(text string, at, n int) int {
	for limit := at + longestSentence; n > 0; {
		if at+1 < len(text) && text[at] == ' ' && isLetter(text[at+1]) && at < limit {
			_, at = nextWord(text, at+1)
			continue
		}
		g, start, end := gapAt(text, at)
		if start == end || g.parts() || at >= limit && text[at] <= ' ' {
			break
		}
		if g.ends() {
			if g.field {
				n-- // what follows is more likely a record's other data than more of this text
			}
			if n, limit = n-1, start+longestSentence; n <= 0 {
				break
			}
		}
		if end > limit+longestSentence {
			break
		}
		at = end
	}
	return at
}

// before returns the start of the nth sentence that starts by position at, which starts a word.
func before(text string, at, n int) int {
	for limit := at - longestSentence; n > 0 && at > limit; {
		_, end := gapBefore(text, at)
		g, _, _ := gapAt(text, end)
		if end == 0 || g.parts() || g.field {
			break
		}
		if g.ends() {
			if n, limit = n-1, end-longestSentence; n == 0 {
				break
			}
		}
		at = wordStart(text, end)
	}
	return at
}

// Imperatives returns each sentence from where a verb opens a clause: after punctuation, at the
// start of a line, or after a lead. The next sentence of its paragraph comes too, since it often
// holds the details. The set's first list is the verbs, and its second the leads.
func (s *Set) Imperatives(text string) []string {
	const verbs, leads = 1, 2
	var (
		sentences []string
		taken     int
		leadEnd   = -1
	)
	for m := range s.Find(text) {
		if m.Lists == leads {
			leadEnd = m.End
		}
		if m.Lists != verbs || m.Start < taken || !takesObject(text[m.End:]) {
			continue
		}
		g, start := gapBefore(text, m.Start)
		if start == 0 || g.stop || g.colon || g.pause || g.lines > 0 || start == leadEnd {
			taken = after(text, m.End, 1)
			if g, start, end := gapAt(text, taken); g.stop && start < end && !g.tag && !g.field && (g.lines == 0 || g.folded) {
				taken = after(text, end, 1)
			}
			sentences = append(sentences, text[m.Start:taken])
		}
	}
	return sentences
}

// takesObject tells a verb from a name in code or the key of a field, by what follows it.
func takesObject(rest string) bool {
	return len(rest) > 1 && (rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\r' || rest[0] == '\\') &&
		rest[1] != '=' && rest[1] != ':' && rest[1] != '{'
}

// A Reach says which text a cluster of phrases marks.
type Reach struct {
	Lists         int // how many different lists the cluster needs
	Within        int // the most bytes between two of its phrases
	Before, After int // sentences beyond those that hold its first and last phrase
}

// Passages returns the stretches of text in which phrases of several lists come together.
func (s *Set) Passages(text string, reach Reach) []string {
	var (
		passages []string
		cluster  Match
		taken    int
	)
	flush := func() {
		if cluster.Lists != 0 && bits.OnesCount32(cluster.Lists) >= reach.Lists {
			start := max(taken, before(text, cluster.Start, reach.Before+1))
			if end := after(text, cluster.End, reach.After+1); end > start {
				passages, taken = append(passages, text[start:end]), end
			}
		}
	}
	for m := range s.Find(text) {
		if cluster.Lists == 0 || m.Start-cluster.End > reach.Within {
			flush()
			cluster = m
		}
		cluster.End, cluster.Lists = max(cluster.End, m.End), cluster.Lists|m.Lists
	}
	flush()
	return passages
}
