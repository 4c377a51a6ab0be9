//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/pack"
	"github.com/bdsl-lang/bdsl/daemon/client"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

// A desk is a user's folders. For each of its scale it has 10,000 events, a latest session of 500, 1,000 answers,
// 10 rules of the user's and 10 of the project's, 10 packs, 100 files to lose, and an MCP result of 64 KB.
type desk struct {
	*site
	project string
	stop    int64         // the number of the latest
	daemon  *served       // nil while there is none
	spent   time.Duration // by commands
}

func rulesNamed(prefix string, count int) (text string) {
	for i := range count {
		text += fmt.Sprintf("(rule %s-%d :then ask :when `call.commands.exists(c, c.name == '%[1]s%[2]d')`)\n"+
			"(test \"%[1]s %[2]d\" (call \"Bash\" `{'command': '%[1]s%[2]d'}`) (want ask))\n", prefix, i)
	}
	return text
}

func newDesk(b *testing.B, scale int) *desk {
	d := &desk{site: newSite(b), project: b.TempDir()}
	put := func(name, text string) {
		path := filepath.Join(d.project, name)
		require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(b, os.WriteFile(path, []byte(text), 0o600))
	}
	put(".git/HEAD", "")
	put("other/.git/HEAD", "")
	put("other/.bdsl/rules.bdsl", rulesNamed("theirs", 10*scale))
	for i := range 100 * scale {
		put(fmt.Sprint("docs/", i), strings.Repeat(fmt.Sprintln(i), 1000))
	}
	page, _ := json.Marshal(strings.Repeat("Line 12 of src/app/main.go: see https://example.org/guide here.\n", 1000*scale))
	put("result", `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":`+string(page)+"}]}}\n")

	var packs []string
	for i := range 10 * scale {
		packs = append(packs, fmt.Sprintf("pack%dx", i))
	}
	d.pin(b, packs...)
	d.write("my.bdsl", rulesNamed("mine", 10*scale)+"(rule shredding :then ask :when `call.tool == 'shred'` :unless-saved `call.input.paths`)")

	log, err := store.Open(d.state)
	require.NoError(b, err)
	fillLog(b, log, 10_000*scale)
	answers := make([]engine.Evidence, 1000*scale)
	for i := range answers {
		answers[i] = engine.Evidence{Key: fmt.Sprint(i), Tally: engine.Tally{Belief: "wanted", Yes: 1}}
	}
	_, err = log.Import(answers)
	require.NoError(b, cmp.Or(err, log.Close()))

	d.daemon = d.serve()
	for n := range 500 * scale {
		d.daemon.mustPost(b, sessionEvent(-1, n))
	}
	shred := d.daemon.mustPost(b, &wire.Event{Type: wire.Call, Session: "s", ID: "shred", Cwd: d.project, Tool: "shred", Input: map[string]any{"paths": []string{filepath.Join(d.project, "docs")}}})
	require.NotNil(b, shred.Saved, shred.Reason)
	stop := sessionEvent(-1, 1)
	stop.ID, stop.Cwd, stop.Root, stop.Tool, stop.Input = "stop", d.project, d.project, "Bash", map[string]any{"command": "mine0"}
	d.stop = d.daemon.mustPost(b, stop).Number
	for listing := (struct{ Left int }{1}); listing.Left > 0; {
		listing.Left = 0
		require.NoError(b, d.daemon.exchange(http.MethodGet, "/v1/sessions", "", &listing))
	}
	return d
}

// pin gives the user packs of one rule each.
func (d *desk) pin(b *testing.B, names ...string) {
	var packs []*pack.Pack
	for _, name := range names {
		files := map[string][]byte{"rules.bdsl": []byte(rulesNamed(name, 1))}
		packs = append(packs, &pack.Pack{Name: name, Pin: compiler.Pin{Content: compiler.ContentHash(files)}, Files: files})
	}
	folder, err := compiler.ReadFolder(d.policy)
	require.NoError(b, err)
	folder, err = pack.With(folder, packs...)
	require.NoError(b, err)
	require.NoError(b, pack.Save(folder, packs))
}

func (d *desk) command(args ...string) *exec.Cmd {
	command := exec.Command("bdsl", args...)
	command.Dir, command.Env = d.project, []string{"HOME=" + d.dir, "PATH=" + os.Getenv("PATH"), "BDSL_POLICY=" + d.policy, "BDSL_STATE=" + d.state, "CREDENCE_PI_PORT=0"}
	return command
}

func (d *desk) run(b *testing.B, line string) {
	command := d.command(strings.Fields(line)...)
	output, err := command.CombinedOutput()
	require.NoError(b, err, "%s", output)
	d.spent += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

// proxy makes one call through bdsl mcp.
func (d *desk) proxy(b *testing.B) {
	command := d.command("mcp", "--session", fmt.Sprint(time.Now().UnixNano()), "--name", "docs", "--", "sh", "-c", "read _; cat result; read _; true")
	in, _ := command.StdinPipe() // these fail only once it has started
	out, _ := command.StdoutPipe()
	require.NoError(b, command.Start())
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_page"}}`)
	var reply json.RawMessage
	require.NoError(b, cmp.Or(json.NewDecoder(out).Decode(&reply), in.Close(), command.Wait()))
	require.Contains(b, string(reply), "Line 12")
	d.spent += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

// measure reports the processor time that commands and the daemon spend on work, and then takes it back.
func (d *desk) measure(b *testing.B, name string, work func(*testing.B), takeBack ...func(*testing.B)) {
	b.Run(name, func(b *testing.B) {
		clock := func() float64 {
			if d.daemon == nil {
				return d.spent.Seconds()
			}
			return d.spent.Seconds() + d.daemon.metric(b, "process_cpu_seconds_total")
		}
		var seconds float64
		for b.Loop() {
			start := clock()
			work(b)
			seconds += clock() - start
			for _, step := range takeBack {
				step(b)
			}
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(1000*seconds/float64(b.N), "cpu-ms")
	})
}

// BenchmarkCommands gives the processor time of each command and endpoint, on a usual input and on ten times that.
// The daemon counts its own in steps of 10 ms.
func BenchmarkCommands(b *testing.B) {
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(scale, "x"), func(b *testing.B) {
			d := newDesk(b, scale)
			d.measureEndpoints(b)
			d.measureWithDaemon(b)
			d.measureExport(b)
			d.measureAlone(b)
		})
	}
}

func (d *desk) running(line string) func(*testing.B) { return func(b *testing.B) { d.run(b, line) } }

func (d *desk) removing(path string) func(*testing.B) {
	return func(b *testing.B) { require.NoError(b, os.RemoveAll(path)) }
}

func (d *desk) measureEndpoints(b *testing.B) {
	asking := func(request, body string, into any) func(*testing.B) {
		method, path, _ := strings.Cut(request, " ")
		return func(b *testing.B) { require.NoError(b, d.daemon.exchange(method, path, body, into)) }
	}
	for _, request := range [][3]string{
		{"sessions", "GET /v1/sessions"}, {"search", "GET /v1/log?text=git"}, {"report", "GET /v1/report"},
		{"evidence", "POST /v1/evidence", `[{"key": "one more", "belief": "wanted", "yes": 1}]`},
		{"dial preview", "POST /v1/dials", `{"dials": {"approval-weight": 4}}`},
	} {
		d.measure(b, "endpoint "+request[0], asking(request[1], request[2], nil))
	}
	d.measure(b, "endpoint restore", asking("POST /v1/restore/s1", `{"call": "shred"}`, nil))
	var made struct{ Undo string }
	save := asking("POST /v1/dials", `{"dials": {"approval-weight": 4}, "save": true}`, &made)
	undo := func(b *testing.B) { asking("POST /v1/undo/"+made.Undo, "", nil)(b) }
	d.measure(b, "endpoint dial save", save, undo)
	d.measure(b, "endpoint ruling", asking(fmt.Sprint("POST /v1/rulings/", d.stop), `{"verb": "allow"}`, &made), undo)
	save(b)
	d.measure(b, "endpoint undo", undo, save)
	undo(b)
}

func (d *desk) measureWithDaemon(b *testing.B) {
	for _, line := range []string{"status", "doctor", "forget stop"} {
		d.measure(b, line, d.running(line))
	}
	d.measure(b, "mcp", d.proxy)
	d.measure(b, "restart", func(b *testing.B) {
		d.run(b, "restart")
		found, err := client.Find(d.state) // its port has changed
		require.NoError(b, err)
		d.daemon.Client = *found
	})
	require.NoError(b, d.daemon.stop())
	d.daemon = nil
	var stopped *served
	d.measure(b, "stop", func(b *testing.B) {
		stopped = d.serve()
		d.run(b, "stop")
	}, func(*testing.B) { <-stopped.ended })
}

// measureExport sends the whole log, which can be done only once.
func (d *desk) measureExport(b *testing.B) {
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer receiver.Close()
	d.write("hosts.json", `{"otel": {"OTEL_EXPORTER_OTLP_ENDPOINT": "`+receiver.URL+`"}}`)
	b.Run("start and audit export", func(b *testing.B) {
		daemon := d.serve("--audit")
		defer daemon.kill()
		for daemon.metric(b, "bdsl_audit_pending_records") > 0 {
			require.Zero(b, daemon.metric(b, "bdsl_audit_failures_total"), daemon.output())
			time.Sleep(100 * time.Millisecond)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(1000*daemon.metric(b, "process_cpu_seconds_total"), "cpu-ms")
	})
}

func (d *desk) measureAlone(b *testing.B) {
	for _, line := range []string{"rules", "trust other", "pack list", "undo --list", "install claude-code", "check --fix", "forget --project"} {
		d.measure(b, line, d.running(line))
	}
	d.measure(b, "undo", func(b *testing.B) {
		d.removing(filepath.Join(d.project, "docs"))(b)
		d.run(b, "undo")
	})
	d.measure(b, "pack add", d.running("pack add stay-inside"), d.running("pack remove stay-inside"))
	outdate := func(b *testing.B) { d.pin(b, "stay-inside") }
	outdate(b)
	d.measure(b, "pack update", d.running("pack update stay-inside --yes"), outdate)
	d.measure(b, "pack remove", d.running("pack remove stay-inside"), outdate)
	for _, verb := range []string{"allow", "deny"} {
		d.measure(b, verb, d.running(verb+" stop"), d.removing(filepath.Join(d.policy, "rulings")))
	}
	d.measure(b, "forget --all", d.running("forget --all"))
}
