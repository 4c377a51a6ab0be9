package consent

import "slices"

func (c clause) isFenced() bool { return len(c.words) > 0 && c.words[0].fenced }

// disownPasted makes remarks of the wishes in blocks of code, which may be anybody's words. A block is
// the user's own if it is all that they say, or if they hand it over: "run this", before it or after.
func (g *Grammar) disownPasted(clauses []clause) {
	if !slices.ContainsFunc(clauses, func(c clause) bool { return !c.isFenced() }) {
		return
	}
	handsOver := func(c clause) bool { return c.mood == wish && g.has(c.words, carrier) }
	for start := 0; start < len(clauses); start++ {
		end := start
		for end < len(clauses) && clauses[end].isFenced() {
			end++
		}
		owned := start > 0 && handsOver(clauses[start-1]) || end < len(clauses) && clauses[end].refers && handsOver(clauses[end])
		for ; start < end; start++ {
			if !owned && clauses[start].mood == wish {
				clauses[start].mood = remark
			}
		}
	}
}
