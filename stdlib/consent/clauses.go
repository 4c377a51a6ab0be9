package consent

import "slices"

// A mood is what a clause does.
type mood uint8

const (
	remark  mood = iota // "the build is red"
	wish                // "push it"
	ban                 // "do not push it"
	inquiry             // "did you push it?"
	hedged              // "I will push it"
	denial              // "it was not pushed"
)

// A clause is a verb and what it applies to, or a stretch of some other mood.
type clause struct {
	mood     mood
	words    []word // of a wish or a ban, from its verb on
	referent []word // what its pronoun points back to
	refers   bool   // its object is a pronoun
	lifts    bool   // it gives leave: "you may push"
	thing    bool   // it has no verb: "the schema is off limits"
	defines  bool   // it ends in saying what something does: "add a job that builds"
	standing bool   // its sentence says never
	sentence []word
}

// A reading is one text, clause by clause.
type reading struct {
	text    string
	clauses []clause
	assents bool // it says yes
	refuses bool // it opens with no
}

// A parser reads one sentence at a time, and each from left to right.
type parser struct {
	*Grammar
	reading
	granted  bool // the text is a question that the user has said yes to
	sentence []word
	standing bool
	rest     []word
	topic    []word // what a pronoun would point back to

	// What the clause before leaves to the next, within a sentence.
	last      *clause
	governing mood // remark, unless a hedge or a bare negation rules the rest of the sentence
	requested bool // a question mark is only politeness
	dependent bool // the clause before ended in a subordinate one
	listing   mood // of the clause whose colon opened a list
}

func (g *Grammar) read(text string, granted bool) *reading {
	p := parser{Grammar: g, reading: reading{text: text}, granted: granted}
	words := split(text)
	p.refuses = g.at(words).is(refusal)
	for len(words) > 0 {
		length := sentenceLength(words)
		p.sentence, p.rest, words = words[:length], words[:length], words[length:]
		p.last, p.governing, p.requested, p.dependent, p.listing = nil, remark, false, false, remark
		p.standing = g.has(p.sentence, standing)
		for len(p.rest) > 0 {
			p.clause()
		}
	}
	g.disownPasted(p.clauses)
	return &p.reading
}

// sentenceLength counts with a sentence the lines that its colon introduces.
func sentenceLength(words []word) int {
	list := false
	for i := 1; i < len(words); i++ {
		w := words[i]
		list = list || w.after == colon && w.start > words[i-1].end+2
		if w.after == paragraph || w.after >= line && !list {
			return i
		}
	}
	return len(words)
}

// An opening is what stands before a clause's verb.
type opening struct {
	mood  mood // remark, if it says nothing
	gap   gap
	roles role
}

func (p *parser) clause() {
	o := p.opening()
	if len(p.rest) == 0 || p.rest[0].after != space && o.roles != 0 {
		if ends := len(p.rest) == 0 || p.rest[0].after > colon; o.mood == ban && ends {
			p.retract()
		}
		if o.mood != remark {
			p.governing = o.mood // "never, ever, push"
			p.add(clause{mood: max(o.mood, hedged)})
		}
		return
	}
	head := p.rest
	c, tail := p.body(o)
	c.lifts = c.lifts || o.roles&lifting != 0
	if !p.continues(o, &c, head) {
		p.settle(o, &c)
		p.add(c)
	}
	if p.dependent = len(tail) > 0; p.dependent {
		aside := clause{mood: remark, words: tail, sentence: p.sentence}
		if c.mood > wish || p.has(tail, negation|prohibition|hedge) {
			aside.mood = denial
		}
		p.clauses = append(p.clauses, aside)
		p.last = &p.clauses[len(p.clauses)-2]
	}
	if len(p.rest) > 0 && p.rest[0].after == colon && (p.last.mood == ban || p.last.mood == hedged || p.last.mood == denial) {
		p.listing = p.last.mood
	}
}

// retract turns the wish before into a ban: "publish it, but not yet".
func (p *parser) retract() {
	if last := len(p.clauses) - 1; last >= 0 && p.clauses[last].mood == wish {
		p.clauses[last].mood = ban
	}
}

// opening takes the words that join a clause to the one before, and those that lead to its verb.
func (p *parser) opening() (o opening) {
	const leads = joiner | breaker | filler | assent | refusal | request | lifting | standing
	o.gap = p.rest[0].after
	if o.gap >= line {
		p.governing, p.requested = remark, false
	}
	for first := true; len(p.rest) > 0 && (first || p.rest[0].after == space); first = false {
		m := p.at(p.rest)
		switch {
		case m.is(offer) && p.granted:
			m.roles = request
		case m.is(privative|denying) && p.isDeed(p.rest[m.length:]):
			o.mood = max(o.mood, ban)
		case m.is(privative):
			o.mood = denial
		case m.is(prohibition) || m.is(negation) && !m.is(verb|denying) && o.roles&(request|lifting) != 0:
			o.mood = max(o.mood, ban)
			if _, listed := p.known[p.rest[m.length-1].text]; m.length > 1 && (!listed || p.isInflectedVerb(p.rest[m.length-1])) {
				m.length-- // "stop pushing"
			}
		case m.is(refusal) && (len(p.rest) == m.length || p.rest[m.length].after != space):
		case m.is(refusal) && o.mood == ban:
			return o // "do not skip the tests"
		case m.is(hedge):
			o.mood, p.governing = hedged, hedged
			return o
		case m.is(negation) && o.mood != ban:
			o.mood = denial
			return o
		case m.is(question|offer) && o.mood == remark && o.roles&request == 0 && !m.is(request):
			if !m.is(carrier) || p.asks() {
				o.mood = inquiry
			}
			return o
		case !m.is(leads) || m.is(verb) && m.length < len(p.rest) && p.rest[m.length].after == space && !m.is(filler):
			return o
		}
		p.assents = p.assents || m.is(assent) && o.mood == remark
		p.requested = p.requested || m.is(request|lifting)
		o.roles |= m.roles
		p.rest = p.rest[m.length:]
	}
	return o
}

// isDeed tells "no pushing" and "no commits" from "no tests", and from "no commit it".
func (p *parser) isDeed(words []word) bool {
	if len(words) == 0 || words[0].after != space {
		return false
	}
	if p.is(words[0], carrier) && p.is(words[0], vague) && len(words) > 1 { // "without using sudo"
		return words[1].text[0] == '-' || p.isVerb(words[1:]) || p.isDeed(words[1:])
	}
	if p.at(words).is(subject) {
		return p.isInflectedVerb(words[0]) || p.isVerb(words)
	}
	length := p.actions.at(words).length
	return (length > 0 || p.is(words[0], carrier)) && !p.at(words[max(length, 1):]).is(determiner|pronoun|statement)
}

func (p *parser) asks() bool { return p.sentence[len(p.sentence)-1].asks }

// body takes a clause from its verb or subject on, and any subordinate clause after it.
func (p *parser) body(o opening) (c clause, tail []word) {
	words, first := p.rest, p.at(p.rest)
	c.mood = o.mood
	stated := first.is(determiner|pronoun|subject|subordinator|relative|place) && !first.is(verb|carrier)
	ordered := !stated && p.isVerb(words)
	var (
		end, cut = 0, -1
		inner    bool  // within a relative clause, whose verbs are not the clause's
		turn     match // a passive or a judgement, which makes the subject the object
		turnAt   int
	)
	for end < len(words) && (end == 0 || words[end].after == space) {
		m := p.at(words[end:])
		if end > 0 && p.ends(m, words[end:], ordered && !inner && cut < 0) {
			break
		}
		switch {
		case m.is(hedge) && !inner:
			if c.mood != ban || end == 0 {
				c.mood = hedged
			} else if cut < 0 {
				cut = end
			}
		case cut >= 0:
		case m.is(subordinator):
			cut = end
		case m.is(infinitive) && end > 0 && p.isPurpose(words[end+m.length:]):
			cut, c.defines = end, p.has(words[:end], indefinite)
		case end == 0 || inner || turn.length > 0:
		case m.is(passive | bannedPassive | condemning | approving), m.is(sparing) && first.is(verb) && first.is(negation) == (end > 1):
			turn, turnAt = m, end
		case m.is(relative) && end > 1:
			inner, c.defines = true, p.has(words[:end], indefinite)
		case m.is(negation) && p.at(words[end+m.length:]).is(subject|place) && p.has(words[:min(end, lookaround)], determiner):
			cut = end // "delete any files not found in the source"
		case m.is(negation|prohibition) && c.mood != ban:
			c.mood = max(c.mood, denial)
		case m.is(statement):
			stated = true
		}
		end += max(m.length, 1)
	}
	if c.words, p.rest = words[:end], words[end:]; cut > 0 {
		c.words, tail = words[:cut], words[cut:end]
	}
	switch {
	case turn.is(sparing) && turnAt == 1 && c.mood == remark:
		c.mood, c.words = ban, words[:1] // "push nothing"
	case turn.is(sparing) && turnAt > 1 && c.mood == denial:
		c.mood, c.words, c.thing = ban, words[1:turnAt], true // "leave the schema alone"
		if last := words[turnAt-1 : turnAt]; p.at(last).is(subject) && p.isVerb(last) {
			c.words, c.thing = last, false // "leave the pushing to me"
		}
	case c.mood != remark || cut == 0:
	case turn.length > 0 && (!ordered || !turn.is(passive)):
		p.turn(&c, turn, turnAt)
	case !stated:
		c.mood = wish
	}
	return c, tail
}

// ends reports whether m starts another clause.
func (p *parser) ends(m match, words []word, ordered bool) bool {
	return m.is(joiner|breaker|request|lifting|privative) && !m.is(hedge) ||
		ordered && m.is(prohibition) && p.isVerb(words[m.length:])
}

// isPurpose tells "to release the lock" from "to release" and "to release/2.0", which may be places.
func (p *parser) isPurpose(words []word) bool {
	return len(words) > 1 && words[1].after == space && p.isVerb(words) && !p.at(words[1:]).is(subordinator|filler|vague)
}

// turn makes "the branch can be deleted" into "deleted the branch", and "pushing is forbidden" into a ban.
func (p *parser) turn(c *clause, m match, at int) {
	subject, rest := c.words[:at], c.words[min(at+m.length, len(c.words)):]
	c.mood, c.lifts, c.words = wish, m.is(approving), subject
	if m.is(bannedPassive | condemning) {
		c.mood = ban
	}
	if m.is(passive|bannedPassive) || m.is(approving) && p.isVerb(rest) {
		if len(rest) == 0 {
			c.mood = remark
			return
		}
		c.words = slices.Concat(rest[:1], subject, rest[1:])
		c.words[1].after = space
	} else if c.thing = !p.isVerb(subject) && !p.isInflectedVerb(subject[0]); c.thing && c.mood == wish {
		c.mood = remark // "the file is fine" gives no leave to do anything
	}
}

// isInflectedVerb reports whether w is a verb in another form than that of an order.
func (p *parser) isInflectedVerb(w word) bool {
	return !p.is(w, verb|carrier) && p.verbStems[p.stem(w.text)]
}

// continues adds to the clause before, if c is only more of its object: "delete a, b and c".
func (p *parser) continues(o opening, c *clause, head []word) bool {
	last := p.last
	if last == nil || last.mood != wish && last.mood != ban || len(last.words) == 0 || p.dependent ||
		o.roles&^(joiner|alternative|common|small|vague) != 0 || o.gap == stop || !p.isObject(c, head) {
		return false
	}
	if last.mood == wish {
		last.words = append(last.words[:len(last.words):len(last.words)], c.words[:min(len(c.words), max(0, longestWish-len(last.words)))]...)
		if !last.refers {
			p.topic = last.words[1:]
		}
		return true
	}
	verb := last.words[:max(1, min(len(last.words), p.actions.at(last.words).fixed))]
	p.add(clause{mood: ban, words: slices.Concat(verb, c.words)})
	return true
}

// Limits, in words, that keep the time for a sentence in proportion to its length.
const (
	longestWish     = 256
	longestReferent = 64
	lookaround      = 32
)

func (p *parser) isObject(c *clause, head []word) bool {
	if c.mood > wish || c.lifts || p.has(c.words, statement) && !p.has(c.words, relative) {
		return false
	}
	if m := p.at(head); m.is(determiner|place|relative) || head[0].code {
		return true
	} else if p.is(head[0], subject|pronoun) || m.is(subordinator) {
		return false
	}
	if p.isVerb(head) {
		return len(c.words) == 1 && len(p.last.words) > 2 && p.actions.at(head).length == 0 && !p.is(head[0], carrier)
	}
	// A verb that no table has still shows by the object that follows it.
	return len(c.words) == 1 || !p.is(c.words[1], determiner|pronoun) && !c.words[1].code
}

// settle gives a clause the mood that its sentence imposes, and resolves its pronoun.
func (p *parser) settle(o opening, c *clause) {
	if o.roles&breaker != 0 && p.governing == ban || o.roles&request != 0 && o.gap != space {
		p.governing = remark
	}
	joined := o.roles&joiner != 0 && o.roles&(breaker|request|lifting) == 0
	runOn := o.gap == space && o.roles&(joiner|breaker) == 0
	switch last := p.last; {
	case c.mood != wish && c.mood != ban:
	case p.governing != remark:
		c.mood = max(c.mood, p.governing)
	case p.asks() && !p.requested && !p.granted:
		c.mood = inquiry
	case last == nil:
	case o.roles&privative != 0 && last.mood != wish, runOn && o.roles&privative == 0 && (last.mood > ban || p.dependent):
		c.mood = denial
	case c.mood == ban:
		if joined && last.mood != wish && last.mood != ban && len(last.words) > 0 && p.is(last.words[0], subject) {
			c.mood = denial // "they commit and never push"
		}
	case p.listing != remark && o.roles&(breaker|lifting) == 0:
		c.mood = p.listing
	case last.mood == ban && o.roles&(breaker|request|lifting) == 0:
		c.mood = p.afterBan(o)
	case joined && last.mood != wish:
		c.mood = last.mood
	case last.defines && (joined || runOn), last.mood != wish && p.isInflectedVerb(c.words[0]):
		c.mood = remark
	}
	if c.mood == wish || c.mood == ban {
		p.resolve(c)
	}
}

// afterBan tells "do not commit or push", and "do not commit, push or merge", from "do not commit, stash it".
func (p *parser) afterBan(o opening) mood {
	if o.roles&joiner != 0 {
		if o.roles&alternative != 0 || len(p.last.words) == 1 {
			return ban
		}
		return denial // "do not push it and open a request" may mean either
	}
	for i, w := range p.rest[:min(len(p.rest), lookaround)] {
		if m := p.at(p.rest[i:]); m.is(breaker) || w.after > pause {
			break
		} else if m.is(alternative) || m.is(joiner) && len(p.last.words) == 1 && i == 0 {
			return ban
		}
	}
	return wish
}

// resolve gives a pronoun its referent, and a bare verb the object of the next: "stop and remove the container".
func (p *parser) resolve(c *clause) {
	carried := p.carried(c.words)
	object := carried[len(carried)-1]
	object = object[min(len(object), max(1, p.actions.at(object).fixed)):]
	if len(carried) > 1 && len(c.words) == 2 && p.is(c.words[1], pronoun) {
		object = c.words[1:] // "run it"
	}
	if c.thing {
		object = c.words
	}
	if p.isPronoun(object) || len(c.words) == 1 && p.last != nil && p.at(p.last.words).is(finding) {
		c.refers, c.referent = true, p.topic[:min(len(p.topic), longestReferent)]
	}
	if last := p.last; last != nil && last.mood == c.mood && len(last.words) == 1 && p.isVerb(last.words) {
		last.refers, last.referent = true, slices.Concat(object, c.referent)
	}
}

// isPronoun tells "those" and "all of them" from "those branches".
func (p *parser) isPronoun(object []word) bool {
	for i, w := range object {
		if p.is(w, pronoun) {
			return !p.is(w, determiner) || i+1 == len(object) || p.is(object[i+1], vague|place|small|filler)
		}
		if !p.is(w, small|determiner) || p.is(w, place) {
			break
		}
	}
	return false
}

func (p *parser) add(c clause) {
	c.sentence, c.standing = p.sentence, p.standing
	switch {
	case c.refers || len(c.words) == 0:
	case c.mood == wish && len(c.words) > 1:
		p.topic = c.words[1:]
	case c.mood == remark || c.mood == inquiry || c.mood == denial && !p.isVerb(c.words):
		p.topic = c.words
	case c.mood != wish:
		p.topic = nil
	}
	p.clauses = append(p.clauses, c)
	p.last = &p.clauses[len(p.clauses)-1]
}
