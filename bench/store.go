package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/store"
)

// A keeper is a daemon of the shipped policy, which may be started many times on one state folder.
type keeper struct {
	*server
	dir, state, token string
}

func newKeeper() *keeper {
	k := &keeper{dir: must(os.MkdirTemp("", "bdsl-bench"))}
	check(os.Mkdir(filepath.Join(k.dir, "logs"), 0o700))
	check(os.Mkdir(filepath.Join(k.dir, "policy"), 0o700))
	k.state = filepath.Join(k.dir, "state")
	k.serve()
	return k
}

func (k *keeper) serve() {
	k.server = start("bdsl", k.dir, *bdslBinary, "serve", "--policy", filepath.Join(k.dir, "policy"), "--state", k.state, "--listen")
	k.token = strings.TrimSpace(string(must(os.ReadFile(filepath.Join(k.state, "token")))))
}

func (k *keeper) rest() {
	check(k.process.Process.Signal(os.Interrupt))
	check(k.process.Wait())
}

func (k *keeper) remove() {
	k.stop()
	check(os.RemoveAll(k.dir))
}

// request posts a body, or with nil gets a path, and returns how long that took.
func (k *keeper) request(path string, body any) time.Duration {
	method, text := http.MethodGet, []byte(nil)
	if body != nil {
		method, text = http.MethodPost, must(json.Marshal(body))
	}
	began := time.Now()
	response := must(http.DefaultClient.Do(must(http.NewRequest(method, "http://"+k.address+"/t/"+k.token+path, bytes.NewReader(text)))))
	reply := must(io.ReadAll(response.Body))
	if check(response.Body.Close()); response.StatusCode != http.StatusOK {
		log.Panicf("%s: %s", path, reply)
	}
	return time.Since(began)
}

// events returns the recorded events, with names and ids as long and as random as a host's.
func (r *recording) events() (events []wire.Event) {
	for _, s := range r.sessions {
		name, ids := rand.Text()+rand.Text()[:10], map[string]string{"": ""}
		for _, step := range s.Steps {
			if _, known := ids[step.ID]; !known {
				ids[step.ID] = "toolu_" + rand.Text()
			}
			step.Session, step.ID, step.Parent = name, ids[step.ID], ""
			events = append(events, step.Event)
		}
	}
	return events
}

func benchStore(recorded *recording) {
	events, calls := recorded.events(), 0
	if events == nil {
		return
	}
	k := newKeeper()
	defer k.remove()
	for _, event := range events {
		if k.request("/v1/events", event); event.Type == wire.Call {
			calls++
		}
	}
	k.rest()
	kept := must(store.Open(k.state))
	for must(kept.Index()) > 0 {
		continue
	}
	check(kept.Close())

	header(fmt.Sprintf("The state folder after %d real calls, with their results and prompts", calls), "Bytes a call")
	var total int64
	check(filepath.Walk(k.state, func(_ string, file fs.FileInfo, err error) error {
		if err == nil && filepath.Ext(file.Name()) == ".db" {
			row(file.Name(), fmt.Sprint(file.Size()/int64(calls)))
		}
		if err == nil {
			total += file.Size()
		}
		return err
	}))
	row("All of it", fmt.Sprint(total/int64(calls)))
}

// benchResume runs the recorded sessions together as one. Its rounds lie some events apart, so that they fall at
// all distances from a checkpoint.
func benchResume(recorded *recording) {
	events, calls := recorded.events(), 0
	if events == nil {
		return
	}
	k := newKeeper()
	defer k.remove()
	sent := 0
	sendUntil := func(length int) {
		for ; calls < length; sent++ {
			event := events[sent%len(events)]
			event.Session = "long"
			if k.request("/v1/events", event); event.Type == wire.Call {
				calls++
			}
		}
	}
	explain := func(record int) time.Duration {
		kept := must(store.OpenReadOnly(k.state))
		call := must(kept.Latest(store.Filter{Session: "long", Types: []string{wire.Call}, Before: int64(record)}))
		check(kept.Close())
		return k.request(fmt.Sprint("/v1/explain/", call.Seq), nil)
	}
	probe := func(session string) wire.Event {
		return wire.Event{Type: wire.Call, Session: session, Tool: "Bash", Input: input{"command": "make"}}
	}

	header("Calls in the session", "Its first call after a restart", "`explain` of its latest", "Of one halfway")
	var shorter [3]time.Duration
	for _, length := range []int{200, 2000, 20_000} {
		var times [3][]time.Duration
		for round := range *rounds {
			sendUntil(length + (2*round-*rounds)*min(length/2, 500)/(*rounds))
			time.Sleep(500 * time.Millisecond) // for a checkpoint under way, as an agent's pauses allow
			k.rest()
			k.serve()
			k.request("/v1/events", probe("other"))
			times[0] = append(times[0], k.request("/v1/events", probe("long")))
			times[1], times[2] = append(times[1], explain(sent)), append(times[2], explain(sent/2))
		}
		cells := []string{fmt.Sprint(length)}
		for i := range times {
			median := quantile(times[i], 0.5)
			cell := brief(median) + " " + spread(times[i])
			if shorter[i] > 0 {
				cell += ", " + ratio(median, shorter[i])
			}
			cells, shorter[i] = append(cells, cell), median
		}
		row(cells...)
	}
}
