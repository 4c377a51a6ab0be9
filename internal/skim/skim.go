// Package skim looks at JSON that may be too large or too deep to decode, in one pass and constant memory.
package skim

import (
	"bytes"
	"io"
)

const (
	maxMember = 4 << 10
	maxKept   = 64 << 10
)

// A scanner tracks the nesting of JSON, byte by byte. It does not check the syntax.
type scanner struct {
	depth             int
	inString, escaped bool
}

func (s *scanner) step(c byte) {
	switch {
	case s.escaped:
		s.escaped = false
	case s.inString:
		s.escaped, s.inString = c == '\\', c != '"'
	case c == '"':
		s.inString = true
	case c == '{' || c == '[':
		s.depth++
	case c == '}' || c == ']':
		s.depth--
	}
}

// DeeperThan reports whether arrays and objects nest more than limit deep in text.
func DeeperThan(text []byte, limit int) bool {
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) <= limit {
		return false
	}
	var s scanner
	for _, c := range text {
		if s.step(c); s.depth > limit {
			return true
		}
	}
	return false
}

// Scalars returns the short strings, numbers and booleans at the top of the object that r holds,
// as a JSON object. They say whose event it was, wherever the bulk lies. An error ends the reading.
func Scalars(r io.Reader) []byte {
	k := &keeper{kept: []byte("{")}
	_, _ = io.Copy(k, r)
	return append(bytes.TrimSuffix(k.kept, []byte(",")), '}')
}

type keeper struct {
	scanner
	kept, member []byte
	skipping     bool
}

func (k *keeper) Write(text []byte) (int, error) {
	for _, c := range text {
		atTop := k.depth == 1 && !k.inString
		k.step(c)
		switch {
		case atTop && (c == ',' || c == '}'):
			if !k.skipping && len(k.member) > 0 && len(k.kept) < maxKept {
				k.kept = append(append(k.kept, k.member...), ',')
			}
			k.member, k.skipping = k.member[:0], false
		case k.skipping || k.depth < 1 || atTop && c <= ' ':
		case k.depth > 1 || len(k.member) == maxMember:
			k.skipping = true
		case c != '{' || k.inString:
			k.member = append(k.member, c)
		}
	}
	return len(text), nil
}
