package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/bdsl-lang/bdsl/daemon/client"
)

// patience bounds every wait for a daemon. It is no claim about speed.
const patience = time.Minute

// A served is a real daemon, on a port of its own on loopback.
type served struct {
	client.Client
	process *exec.Cmd
	ended   chan struct{}
	log     string // a file that holds both of its outputs
	http    *http.Client
}

// startDaemon runs bdsl serve in dir, and returns once it answers at the address that it wrote to state.
func startDaemon(dir, state string, env []string, args ...string) (*served, error) {
	s := &served{
		process: exec.Command("bdsl", append([]string{"serve", "--state", state}, args...)...),
		ended:   make(chan struct{}),
		log:     filepath.Join(dir, "serve.log"),
		http:    &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
	}
	log, err := os.OpenFile(s.log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s.process.Dir, s.process.Stdout, s.process.Stderr = dir, log, log
	s.process.Env = append([]string{"CREDENCE_PI_PORT=0"}, env...)
	_ = os.Remove(filepath.Join(state, "address")) // a killed daemon leaves its own
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.process.Wait()
		close(s.ended)
	}()
	for deadline := time.After(patience); ; {
		if found, err := client.Find(state); err == nil {
			s.Client = *found
			if _, _, err := s.request(http.MethodGet, "/ready", ""); err != nil {
				s.kill()
				return nil, err
			}
			return s, nil
		}
		select {
		case <-s.ended:
			return nil, fmt.Errorf("the daemon ended:\n%s", s.output())
		case <-deadline:
			s.kill()
			return nil, errors.New("the daemon never wrote its address")
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func (s *served) output() string {
	text, _ := os.ReadFile(s.log)
	return string(text)
}

func (s *served) kill() {
	_ = s.process.Process.Kill()
	<-s.ended
	s.http.CloseIdleConnections()
}

// stop asks the daemon to drain, and wants a clean exit.
func (s *served) stop() error {
	s.http.CloseIdleConnections()
	_ = s.process.Process.Signal(syscall.SIGTERM)
	select {
	case <-s.ended:
	case <-time.After(patience):
	}
	if s.kill(); !s.process.ProcessState.Success() {
		return fmt.Errorf("the daemon ended with %s:\n%s", s.process.ProcessState, s.output())
	}
	return nil
}

// request sends the token, unless headers ("Name: value") replace it.
func (s *served) request(method, path, body string, headers ...string) (status int, reply []byte, err error) {
	request, err := http.NewRequest(method, s.URL+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		request.Header.Set(name, strings.TrimSpace(value))
	}
	request.Host = request.Header.Get("Host")
	response, err := s.http.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// exchange is request for when only a 200 will do. It decodes the reply, if into is not nil.
func (s *served) exchange(method, path, body string, into any) error {
	status, reply, err := s.request(method, path, body)
	switch {
	case err != nil:
		return err
	case status != http.StatusOK:
		return fmt.Errorf("%s %s: %d %s", method, path, status, reply)
	case into != nil:
		return json.Unmarshal(reply, into)
	}
	return nil
}

// awaitStatus returns the first status that is wanted.
func (s *served) awaitStatus(wanted func(status []byte) bool) ([]byte, error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		_, status, err := s.request(http.MethodGet, "/v1/status", "")
		if err != nil || wanted(status) {
			return status, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("the status stayed %s", status)
		}
	}
}

// A loaded is the part of the status that a save changes.
type loaded struct{ Policy, Error string }

// save writes a policy file in place, and waits until the daemon has taken or refused it.
func (s *served) save(path, text string) (after loaded, err error) {
	var before loaded
	if err := errors.Join(s.exchange(http.MethodGet, "/v1/status", "", &before), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return after, err
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return after, err
	}
	_, err = s.awaitStatus(func(status []byte) bool {
		after = loaded{}
		return json.Unmarshal(status, &after) == nil && after != before
	})
	return after, err
}
