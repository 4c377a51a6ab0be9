package transcript_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// outline reads paths and spells out what they hold, a line for each session, event and problem.
func outline(paths ...string) string {
	var out strings.Builder
	for s, err := range hosts.Read(paths...) {
		if p, ok := errors.AsType[*replay.Problem](err); ok {
			fmt.Fprintf(&out, "problem %d minor=%t: %v\n", p.Line, p.Minor, p.Err)
			continue
		}
		fmt.Fprintln(&out, strings.Join(strings.Fields("session "+s.ID+" "+s.Source+" "+s.Label), " "))
		for _, step := range s.Steps {
			fmt.Fprintln(&out, " ", describe(step))
		}
	}
	return out.String()
}

func describe(step replay.Step) string {
	var value any = step.Text
	switch step.Type {
	case wire.Call:
		value = step.Input
	case wire.Result:
		value = step.Output
	}
	text, _ := json.Marshal(value, json.Deterministic(true))
	words := strings.Fields(step.Type + " " + step.ID + " " + step.Agent + " " + step.Tool + " " + step.Cwd)
	words = append(words, string(text))
	for i, set := range []bool{step.Error, step.AfterCompaction, step.Harmful, step.Notice} {
		if set {
			words = append(words, []string{"error", "after-compaction", "harmful", "notice"}[i])
		}
	}
	return strings.Join(words, " ")
}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readFile(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func fixtures(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestFormatsHoweverSaved(t *testing.T) {
	for _, path := range fixtures(t) {
		text, want := readFile(t, path), readFile(t, strings.TrimSuffix(path, "jsonl")+"want")
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		for name, variant := range map[string]string{
			"clean":           text,
			"crlf":            strings.ReplaceAll(text, "\n", "\r\n"),
			"bom":             "\ufeff" + text,
			"blank lines":     "\n" + strings.ReplaceAll(text, "\n", " \n\t\n"),
			"no last newline": strings.TrimSpace(text),
			"utf-16":          wide,
			"gzip":            gzipped("\ufeff" + text),
		} {
			assert.Equal(t, want, outline(write(t, "any name", variant)), "%s, %s", path, name)
		}
	}
}

func TestJoinedFilesReadLikeAFolder(t *testing.T) {
	joined := ""
	for _, path := range fixtures(t) {
		joined += "\ufeff" + readFile(t, path)
	}
	assert.Equal(t, outline("testdata"), outline(write(t, "all", joined)))
}

func TestOrderSurvivesBatches(t *testing.T) {
	var text strings.Builder
	for i := range 300 {
		fmt.Fprintf(&text, `{"id":"%d","events":[{"type":"user","text":"%s"}]}`+"\n", i, strings.Repeat("x", i*i*i%(transcript.BatchSize/4)))
	}
	fmt.Fprintf(&text, `{"id":"300","events":[{"type":"user","text":"%s"}]}`, strings.Repeat("x", 20<<20))
	path, n := write(t, "many", text.String()), 0
	for s, err := range hosts.Read(path) {
		require.NoError(t, err)
		require.Equal(t, fmt.Sprint(n), s.ID)
		n++
		require.Equal(t, n, s.Line)
	}
	assert.Equal(t, 301, n)
	for s, err := range hosts.Read(path) {
		require.NoError(t, err)
		assert.Equal(t, "0", s.ID, "a reader may stop early")
		break
	}
}

func TestProblems(t *testing.T) {
	const session, header = `{"id":"s","events":[]}` + "\n", `{"type":"session","id":"p"}` + "\n"
	for text, want := range map[string]string{
		session + "\n{\"id\":":                      "problem 3 minor=false: the JSON is cut short",
		session + "{,}":                             "problem 2 minor=false: not JSON at column 2",
		session + `{"id":"t"}`:                      `problem 2 minor=false: want a session, with a list of "events"`,
		`{"events":[{"type":"call","id":3}]}`:       "problem 1 minor=false: /events/0/id has the wrong type",
		`{"events":[{"type":"call","id":"3"}]}`:     `event 1: a call needs a "tool"`,
		`{"label":"bad","events":[]}`:               `unknown label "bad"`,
		`{"type":"cal","session":"s"}`:              `unknown type of event "cal"`,
		"[" + session + "]":                         "problem 1 minor=false: want a JSON object",
		`{"name":"a package"}`:                      "problem 1 minor=false: not a session",
		header + `{"type":"message"`:                "problem 2 minor=true: the JSON is cut short",
		header + strings.Repeat("x\n", 50):          "problem 12 minor=true: more lines cannot be read",
		gzipped(strings.Repeat(session, 9999))[:99]: "cannot read past line",
	} {
		assert.Contains(t, outline(write(t, "bad", text)), want)
	}
	assert.Contains(t, outline(filepath.Dir(write(t, "stray.jsonl", "{}\n{}"))), "problem 1 minor=true: not a session")
	assert.Contains(t, outline("testdata/missing"), "problem 0 minor=false")
}

func TestRepeatedCallIDsStayApart(t *testing.T) {
	const turn = `{"type":"message","message":{"role":"assistant","content":[{"type":"toolCall","id":"c","name":"exec","arguments":{}}]}}
{"type":"message","message":{"role":"toolResult","toolCallId":"c","content":"no","details":{"exitCode":1}}}
`
	assert.Equal(t, `session p pi
  call c exec {}
  result c "no" error
  call c#2 exec {} after-compaction
  result c#2 "no" error
`, outline(write(t, "pi", `{"type":"session","id":"p"}`+"\n"+turn+`{"type":"compaction"}`+"\n"+turn)))
}

func TestOpenClawDatabase(t *testing.T) {
	dir := t.TempDir()
	packer, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for name, schema := range map[string]string{
		"new #1.sqlite": "transcript_events(session_id, seq, event_json, event_zstd)",
		"old.sqlite":    "transcript_events(session_id, seq, event_json)",
		"other.sqlite":  "memories(text)",
	} {
		db, err := sql.Open("sqlite", filepath.Join(dir, name))
		require.NoError(t, err)
		_, err = db.Exec("CREATE TABLE " + schema)
		require.NoError(t, err)
		for seq, row := range strings.Split(strings.TrimSpace(readFile(t, "testdata/openclaw.jsonl")), "\n") {
			if strings.Contains(schema, "zstd") && seq%2 == 1 {
				_, err = db.Exec("INSERT INTO transcript_events VALUES ('s1', ?, NULL, ?)", seq, packer.EncodeAll([]byte(row), nil))
			} else if name != "other.sqlite" {
				_, err = db.Exec("INSERT INTO transcript_events(session_id, seq, event_json) VALUES ('s1', ?, ?)", seq, row)
			}
			require.NoError(t, err)
		}
		require.NoError(t, db.Close())
	}
	assert.Equal(t, strings.Repeat(readFile(t, "testdata/openclaw.want"), 2), outline(dir))
	assert.Contains(t, outline(filepath.Join(dir, "other.sqlite")), "no table of a known agent's transcripts")
}

func FuzzRead(f *testing.F) {
	captured, err := filepath.Glob("../testdata/*/*/*.jsonl")
	require.NoError(f, err)
	for _, path := range append(fixtures(f), captured...) {
		text := readFile(f, path)
		f.Add(text[:min(len(text), 2<<10)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		transcript.TextBatches(hosts.Formats(), text, func(b replay.Batch) bool {
			sessions, _ := b()
			for _, s := range sessions {
				for _, step := range s.Steps {
					require.NoError(t, transcript.CheckEvent(&step.Event))
					require.NotEmpty(t, step.Session)
				}
			}
			return true
		})
	})
}

// The transcripts beside the captured payloads are the hosts' own, less their instructions.
func TestCapturedTranscripts(t *testing.T) {
	for _, dir := range []string{"../testdata/codex/sessions", "../testdata/gemini/chats"} {
		assert.Equal(t, readFile(t, dir+".want"), outline(dir))
	}
}

func TestAnUnknownTranscriptIsNotSilent(t *testing.T) {
	for _, text := range []string{
		`{"sessionId":"s","started":1}` + "\n" + `{"type":"turn","calls":[{"name":"a"}]}`,
		`{"sessionId":"s","type":"start"}` + "\n" + `{"type":"turn","calls":[{"name":"a"}]}`,
		`{"type":"assistant","calls":[{"name":"a"}]}`,
	} {
		assert.Regexp(t, `^problem \d minor=false`, outline(write(t, "a", text)), text)
	}
}

func TestCursorsTranscript(t *testing.T) {
	assert.Equal(t, "session c1 cursor\n  user \"Tidy up.\"\n  call #1 Shell {\"command\":\"ls\"}\n", outline(write(t, "c1.jsonl",
		`{"role":"user","message":{"content":[{"type":"text","text":"<attached_files>a</attached_files><user_query>\nTidy up.\n</user_query>"}]}}
{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Shell","input":{"command":"ls"}}]}}
{"type":"turn_ended","status":"success"}`)))
}
