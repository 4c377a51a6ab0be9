// Package taint finds the distinctive values in text, so that one which a tool returned can be
// recognised in a later call without the result being kept.
//
// Results and targets go through the same walk, which brings each value to one spelling: lower
// case, decoded from URL-encoding and base64, and without what does not change its meaning, such
// as a URL's scheme. Only a keyed hash of that spelling is remembered.
package taint

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/dchest/siphash"
)

// A Hash stands for a value. It means nothing without the scanner's key.
type Hash = uint64

// A Token is one value in a target.
type Token struct {
	Hash Hash
	Text string // in the spelling that was hashed
	Kind string
}

// The kinds of value. A value's hash does not depend on its kind.
const (
	kindAddress = "address" // of e-mail, or user@host
	kindURL     = "url"     // a host and a path
	kindHost    = "host"
	kindPath    = "path"
	kindName    = "name"   // dotted, and so a file or a host
	kindNumber  = "number" // of an account, a card or a telephone
	kindID      = "id"     // letters and digits
)

// A Scanner hashes values under one key. It is safe for concurrent use.
type Scanner struct{ k0, k1 uint64 }

// NewScanner returns a scanner for a key of any length.
func NewScanner(key []byte) *Scanner {
	sum := sha256.Sum256(key)
	return &Scanner{binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])}
}

// Scan returns the distinct values in a result or a prompt, in the order in which they appear.
func (s *Scanner) Scan(text string) []Hash {
	seen := borrowSet()
	w := walker{emit: func(_ string, value []byte) { seen.add(siphash.Hash(s.k0, s.k1, value)) }}
	w.text(text)
	return seen.release()
}

// Probe returns the distinct values to look up for a sink's target.
func (s *Scanner) Probe(target string) []Token {
	var (
		seen   hashSet
		tokens []Token
	)
	w := walker{emit: func(kind string, value []byte) {
		if hash := siphash.Hash(s.k0, s.k1, value); seen.add(hash) {
			tokens = append(tokens, Token{hash, string(value), kind})
		}
	}}
	w.text(target)
	return tokens
}
