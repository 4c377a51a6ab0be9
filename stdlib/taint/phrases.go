package taint

import (
	"math/bits"

	"github.com/dchest/siphash"

	"github.com/bdsl-lang/bdsl/stdlib/words"
)

// A name or a title has no shape that marks it out, so it is known by its words and their order.

// ScanPhrases returns a hash for each distinct word of text, and for each pair of neighbours.
func (s *Scanner) ScanPhrases(text string) []Hash {
	seen := borrowSet()
	s.eachWord(text, func(word, pair Hash) {
		seen.add(word)
		seen.add(pair)
	})
	return seen.release()
}

// ProbePhrase returns the hashes that a text must all have given if it held this phrase.
func (s *Scanner) ProbePhrase(phrase string) []Hash {
	var hashes []Hash
	s.eachWord(phrase, func(_, pair Hash) { hashes = append(hashes, pair) })
	if len(hashes) > 1 {
		return hashes[1:]
	}
	return hashes
}

// eachWord passes the hash of each word, and of it with the word before. For the first word they are the same.
func (s *Scanner) eachWord(text string, use func(word, pair Hash)) {
	var (
		previous Hash
		buf      = make([]byte, 0, 64)
	)
	for word := range words.All(text) {
		buf = toLower(append(buf[:0], word...))
		hash := siphash.Hash(s.k1, s.k0, buf) // the keys are swapped, so that a word is never taken for a value
		use(hash, hash+bits.RotateLeft64(previous, 1))
		previous = hash
	}
}
