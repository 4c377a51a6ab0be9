//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every page is followed from top to bottom, in a home of its own.
func TestExamplesInDocs(t *testing.T) {
	t.Parallel()
	elsewhere := map[string]string{
		"expressions.md": "the compiler's tests check each value",
		"fleet.md":       "TestFleetPage follows it, with a database",
		"performance.md": "its commands are benchmarks",
	}
	for _, page := range manual(t) {
		name := filepath.Base(page.path)
		if elsewhere[name] != "" || !fenced.MatchString(page.text) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath("curl"); err != nil && name == "api.md" {
				t.Skip("needs curl")
			}
			r := newReader(t, name)
			if name == "tutorial.md" { // it watches each save go live
				r.serve()
			}
			r.follow(page.text)
		})
	}
}

// A reader does what a page says, in ~/app. testdata/docs/shell.sh is their shell's profile, and the script there
// that has the page's name sets up what the page takes for granted.
type reader struct {
	*testing.T
	home   string
	env    []string
	daemon *served // if set, each save waits until it is live
}

func newReader(t *testing.T, page string) *reader {
	repository, err := filepath.Abs("../..")
	require.NoError(t, err)
	scripts := filepath.Join(repository, "cmd/bdsl/testdata/docs")
	model := httptest.NewServer(http.HandlerFunc(fakeModel))
	t.Cleanup(model.Close)
	r := &reader{T: t, home: t.TempDir()}
	r.env = []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH"), "REPO=" + repository, "SCRIPTS=" + scripts, "CREDENCE_PI_PORT=0", "MODEL_URL=" + model.URL}
	require.NoError(t, os.Mkdir(filepath.Join(r.home, "app"), 0o700))
	t.Cleanup(func() { _, _ = r.run("bdsl stop", "") })
	if setup, err := os.ReadFile(filepath.Join(scripts, strings.TrimSuffix(page, ".md")+".sh")); err == nil {
		r.succeed(string(setup), "")
	}
	return r
}

func (r *reader) serve() {
	var err error
	r.daemon, err = startDaemon(r.home, filepath.Join(r.home, ".local/state/bdsl"), r.env)
	require.NoError(r, err)
	r.Cleanup(r.daemon.kill)
}

func (r *reader) follow(page string) {
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		language, label, _ := strings.Cut(block[1], " ")
		switch text := block[2]; language {
		case "bdsl":
			r.write(text)
		case "console":
			r.converse(text)
		case "sh":
			r.succeed(text, "")
		case "json": // its label names the function of shell.sh that takes it
			var line bytes.Buffer
			require.NoError(r, json.Compact(&line, []byte(text)), text)
			r.succeed("take_"+label, line.String()+"\n")
		case "lua":
			r.succeed("take_lua", text)
		default:
			r.Errorf("nothing runs this block:\n%s", block[0])
		}
	}
}

var namedPolicy = regexp.MustCompile(`^; (~/)?(\S+\.bdsl)\n`)

// write saves a policy under the name in its first line. One with no name is a whole policy by itself.
func (r *reader) write(policy string) {
	file := filepath.Join(r.TempDir(), "policy.bdsl")
	if name := namedPolicy.FindStringSubmatch(policy); name != nil {
		file = filepath.Join(r.home, ".config/bdsl", name[2])
		if name[1] != "" {
			file = filepath.Join(r.home, name[2])
		}
		if r.daemon != nil {
			_, err := r.daemon.save(file, policy)
			require.NoError(r, err)
			return
		}
	}
	require.NoError(r, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(r, os.WriteFile(file, []byte(policy), 0o600))
	output, err := r.run("bdsl test '"+filepath.Dir(file)+"'", "")
	assert.NoError(r, err, "%s\n%s", policy, output)
	assert.NotContains(r, output, "warning", policy)
}

var remark = regexp.MustCompile(`(?m)^# .*\n`)

// converse runs each command of a transcript, and wants the output that is shown. There, … stands for any text.
func (r *reader) converse(transcript string) {
	for _, exchange := range strings.Split("\n"+remark.ReplaceAllString(transcript, ""), "\n$ ")[1:] {
		line, want, _ := strings.Cut(exchange, "\n")
		got, _ := r.run(line, "")
		assert.Regexp(r, "(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), "…", ".*")+"$", strings.TrimSpace(got), line)
	}
}

func (r *reader) succeed(script, input string) {
	output, err := r.run(script, input)
	assert.NoError(r, err, "%s\n%s%s", script, input, output)
}

func (r *reader) run(script, input string) (string, error) {
	command := exec.Command("bash", "-e", "-o", "pipefail", "-c", `. "$SCRIPTS/shell.sh"`+"\n"+script)
	command.Dir, command.Env, command.Stdin = filepath.Join(r.home, "app"), r.env, strings.NewReader(input)
	output, err := command.CombinedOutput()
	return string(output), err
}
