package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	clients    = 8
	loadRounds = 9
	loadTime   = 700 * time.Millisecond
)

// A server is a process of its own that decides the gate, on loopback.
type server struct {
	name     string
	address  string
	requests [][]byte
	process  *exec.Cmd

	rates     []float64
	latencies []time.Duration
}

func benchHTTP(recorded *recording) {
	dir := must(os.MkdirTemp("", "bdsl-bench"))
	defer func() { check(os.RemoveAll(dir)) }()
	policy, state, rules := filepath.Join(dir, "policy"), filepath.Join(dir, "state"), twelveRules()
	check(os.Mkdir(policy, 0o700))
	check(os.Mkdir(filepath.Join(dir, "logs"), 0o700))
	check(os.WriteFile(filepath.Join(policy, "gate.bdsl"), []byte(rules.bdsl), 0o600))
	check(os.WriteFile(filepath.Join(dir, "gate.rego"), []byte(rules.rego), 0o600))

	ours := start("bdsl, each decision committed", dir, *bdslBinary, "serve", "--policy", policy, "--state", state, "--listen")
	defer ours.stop()
	opa := start("OPA, decision logs to a file", dir, *opaBinary, "run", "--server", "--skip-version-check", "--log-level", "error",
		"--set", "decision_logs.console=true", filepath.Join(dir, "gate.rego"), "--addr")
	defer opa.stop()
	empty := start("an empty Go handler", dir, must(os.Executable()), "-empty")
	defer empty.stop()

	cases, _ := gateCases()
	token, expected := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(state, "token"))))), withBDSL(rules.bdsl)
	for _, in := range append(cases, recorded.inputs(200)...) {
		got := []string{ours.add("/v1/decisions/gate", token, in).Action, opa.add("/v1/data/gate/decision", token, input{"input": in}).Result}
		if empty.add("/", token, in); got[0] != expected(in)() || got[1] != got[0] {
			log.Panicf("the servers say %v to %v", got, in)
		}
	}
	servers := []*server{ours, opa, empty}
	for range loadRounds {
		for _, s := range servers {
			s.load()
		}
	}
	header("12 rules over HTTP, 8 clients", "Requests a second", "Median", "p99", "Against OPA")
	for _, s := range servers {
		rate := quantile(s.rates, 0.5)
		row(s.name, fmt.Sprintf("%.0f", rate), brief(quantile(s.latencies, 0.5)), brief(quantile(s.latencies, 0.99)),
			fmt.Sprintf("%.1f×", rate/quantile(opa.rates, 0.5)))
	}
}

// start runs a command with a free address as its last argument, and waits until it answers.
func start(name, dir string, command ...string) *server {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	s := &server{name: name, address: free.Addr().String()}
	check(free.Close())
	output := must(os.CreateTemp(filepath.Join(dir, "logs"), "")) // not beside the policy, where bdsl would hear of each write
	defer func() { check(output.Close()) }()
	s.process = exec.Command(command[0], append(command[1:], s.address)...)
	s.process.Stdout, s.process.Stderr = output, output
	check(s.process.Start())
	for range 200 {
		if response, err := http.Get("http://" + s.address + "/ready"); err == nil {
			check(response.Body.Close())
			return s
		}
		time.Sleep(50 * time.Millisecond)
	}
	s.stop()
	log.Panicf("%s did not start: %s", name, must(os.ReadFile(output.Name())))
	return nil
}

func (s *server) stop() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

// add prepares a request, and returns what the server makes of it.
func (s *server) add(path, token string, body any) (reply struct{ Action, Result string }) {
	request := must(http.NewRequest(http.MethodPost, "http://"+s.address+path, bytes.NewReader(must(json.Marshal(body)))))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	var raw, answer bytes.Buffer
	check(request.Write(&raw))
	s.requests = append(s.requests, raw.Bytes())
	connection := must(net.Dial("tcp", s.address))
	defer func() { check(connection.Close()) }()
	exchange(connection, bufio.NewReader(connection), raw.Bytes(), &answer)
	check(json.Unmarshal(answer.Bytes(), &reply))
	return reply
}

// exchange is leaner than http.Client, since the clients share the servers' cores.
func exchange(connection net.Conn, reader *bufio.Reader, request []byte, answer io.Writer) {
	must(connection.Write(request))
	response := must(http.ReadResponse(reader, nil))
	must(io.Copy(answer, response.Body))
	if check(response.Body.Close()); response.StatusCode != http.StatusOK {
		log.Panic(response.Status)
	}
}

func (s *server) load() {
	var group sync.WaitGroup
	latencies := make([][]time.Duration, clients)
	began := time.Now()
	for client := range clients {
		group.Go(func() {
			connection := must(net.Dial("tcp", s.address))
			reader := bufio.NewReader(connection)
			for i, now := client*len(s.requests)/clients, time.Now(); now.Sub(began) < loadTime; i++ {
				exchange(connection, reader, s.requests[i%len(s.requests)], io.Discard)
				sent := now
				now = time.Now()
				latencies[client] = append(latencies[client], now.Sub(sent))
			}
			check(connection.Close())
		})
	}
	group.Wait()
	all := slices.Concat(latencies...)
	s.rates, s.latencies = append(s.rates, float64(len(all))/time.Since(began).Seconds()), append(s.latencies, all...)
}

func serveEmpty(address string) {
	log.Fatal(http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, "{}")
	})))
}
