package taint

import (
	"strings"
	"unicode"

	"github.com/dchest/siphash"
)

// ScanHosts returns the hashes of the words in a prompt that may name a machine: those with a dot, a digit or a
// hyphen in them, and those after "ssh" or an @. No value has any of these hashes.
func (s *Scanner) ScanHosts(text string) []Hash {
	seen, afterSSH := borrowSet(), false
	for word := range strings.FieldsFuncSeq(text, endsHost) {
		host := strings.Trim(word[strings.LastIndexByte(word, '@')+1:], ".-")
		if afterSSH || strings.Contains(word, "@") || strings.ContainsAny(host, ".-0123456789") {
			seen.add(s.HashHost(host))
		}
		afterSSH = word == "ssh"
	}
	return seen.release()
}

// HashHost returns what [Scanner.ScanHosts] gives for a host.
func (s *Scanner) HashHost(host string) Hash {
	host, _ = withoutWWW(strings.ToLower(host))
	return siphash.Hash(s.k1, s.k0, []byte(host))
}

// endsHost is true of other scripts' letters, since some put no space around a name.
func endsHost(r rune) bool {
	return r > unicode.MaxASCII || classes[r]&(letter|digit|dot|at) == 0 && r != '-' && r != '_'
}
