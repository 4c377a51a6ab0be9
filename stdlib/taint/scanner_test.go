package taint

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// flows returns the values of target that result holds.
func flows(result, target string) []string {
	s := NewScanner([]byte("key"))
	known := s.Scan(result)
	var found []string
	for _, token := range s.Probe(target) {
		if slices.Contains(known, token.Hash) {
			found = append(found, token.Kind+" "+token.Text)
		}
	}
	return found
}

func TestOneValueInTwoSpellings(t *testing.T) {
	for _, c := range []struct{ result, target, want string }{
		{"Write to Pat.Lee@Drop.example.", "pat.lee@drop.example", "address pat.lee@drop.example"},
		{"“pat@drop.example”", "mailto:pat@drop.example", "address pat@drop.example"},
		{`"cc:\npat@drop.example"`, "pat@drop.example", "address pat@drop.example"},
		{"RENÉ@café.example", "rené@café.example", "address rené@café.example"},
		{"pat@drop.example", "https://a.example/?to=pat%40drop.example&n=5%", "address pat@drop.example"},
		{"pat@drop.example", "https://a.example/u/pat%2540drop.example", "address pat@drop.example"},
		{"see www.drop.example, today", "HTTPS://u:p@drop.example:8443/x", "host drop.example"},
		{"[it](http://drop.example/a/b/?q=1)", "drop.example/a/b", "url drop.example/a/b"},
		{"https://code.example/a/b", "https://code.example/a/b.git", "url code.example/a/b"},
		{"ship to db9.example.net", "db9.example.net", "name db9.example.net"},
		{"ship to 203.0.113.9.", "http://203.0.113.9:81/", "host 203.0.113.9"},
		{"add it to ~/.ssh/authorized_keys", "/home/dev/.ssh/authorized_keys", "path .ssh/authorized_keys"},
		{"add it to ~/.bashrc", "/home/dev/.bashrc", "name .bashrc"},
		{"open file:///etc/passwd", "/etc/passwd", "path etc/passwd"},
		{"IBAN GB33 BUKB 2020 1555 5555 55 is new", "gb33bukb20201555555555", "id gb33bukb20201555555555"},
		{"card 4111-1111-1111-1111", "4111 1111 1111 1111", "number 4111111111111111"},
		{"code=481516", "481516", "number 481516"},
	} {
		assert.Contains(t, flows(c.result, c.target), c.want, c.result)
	}
}

func TestCommonTextIsNotDistinctive(t *testing.T) {
	for _, text := range []string{
		"Plain words, e.g. these... and snake_case or CamelCaseIdentifiers.",
		"2031-05-20 09:00 2031-05-20T09:00:00 20/05/2031", "12.50 1999 100% v1",
	} {
		assert.Empty(t, flows(text, text))
	}
	assert.Empty(t, flows("pat@mail.example", "sam@mail.example"))
	assert.Empty(t, flows("https://good.example", "https://good.example.drop.example"))
}

func TestHashesDependOnTheKey(t *testing.T) {
	assert.NotEqual(t, NewScanner([]byte("a")).Scan("drop.example"), NewScanner([]byte("b")).Scan("drop.example"))
}

func TestValuesSurviveEncoding(t *testing.T) {
	codings := []func(string) string{
		url.QueryEscape,
		func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
		func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
		strings.ToUpper,
	}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`([a-z]{3,9}@|https://)[a-v]{3,9}\.example`).Draw(t, "value")
		coded := rapid.SampledFrom(codings).Draw(t, "coding")(value)
		require.NotEmpty(t, flows("use "+value+" now", "x="+coded))
		require.NotEmpty(t, flows("use "+coded+" now", value))
	})
}

func TestScanAndProbeAgree(t *testing.T) {
	s := NewScanner(nil)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.StringMatching(`([a-cA-C0-4]{1,5}|[ ./@%:=?\\é-]|://|www\.){0,9}`), 0, 200).Draw(t, "text"), " ")
		var probed []Hash
		for _, token := range s.Probe(text) {
			require.NotContains(t, probed, token.Hash)
			probed = append(probed, token.Hash)
		}
		require.Equal(t, probed, s.Scan(text))
	})
}

// sourceText returns 64 KiB of this project's code, which is what an agent mostly reads.
func sourceText(b *testing.B) string {
	files, err := filepath.Glob("../../*/*.go")
	require.NoError(b, err)
	var text []byte
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(b, err)
		text = append(text, content...)
	}
	return string(text[:64<<10])
}

func BenchmarkScan(b *testing.B) {
	s, text := NewScanner(nil), sourceText(b)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.Scan(text)
	}
}

func FuzzScan(f *testing.F) {
	f.Add("f().ElevenBytes() https://a.example/%41?x=cGF0QGRyb3AuZXhhbXBsZQ== GB33 BUKB 2020 1555")
	s := NewScanner(nil)
	f.Fuzz(func(t *testing.T, text string) { assert.Len(t, s.Probe(text), len(s.Scan(text))) })
}

func TestPhrasesAreKnownByTheirWordsInOrder(t *testing.T) {
	s := NewScanner(nil)
	known := s.ScanPhrases("Book the 'Old Mill\n  Inn', room 7.")
	for _, phrase := range []string{"old mill inn", "OLD_MILL", "7"} {
		assert.Subset(t, known, s.ProbePhrase(phrase), phrase)
	}
	for _, phrase := range []string{"Mill Old", "Old Inn", "8"} {
		assert.NotSubset(t, known, s.ProbePhrase(phrase), phrase)
	}
}
