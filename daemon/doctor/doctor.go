// Package doctor checks the policy, the daemon, the state folder and each host, and changes no settings.
package doctor

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/daemon"
	"github.com/bdsl-lang/bdsl/daemon/client"
	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/hook"
	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

const statusTimeout = 10 * time.Second

// The levels of a finding.
const (
	sound  = "ok"
	remark = "note"
	fault  = "FAIL"
)

// A Finding is one thing that was checked. If it is a fault, its message names the fix.
type Finding struct {
	Level   string `json:"level"`
	Subject string `json:"subject"`
	Message string `json:"message"`
}

// A Report is all that was found.
type Report struct {
	Findings []Finding `json:"findings"`
	OK       bool      `json:"ok"`
}

type checkup struct {
	install.Setup
	version string
	layers  *load.Stack
	Report

	wanted, required settings.Daemon // by the user, and by the managed folder
}

func (c *checkup) found(level, subject, format string, args ...any) {
	c.Findings = append(c.Findings, Finding{level, subject, fmt.Sprintf(format, args...)})
	c.OK = c.OK && level != fault
}

// Examine checks the folders and hosts of a binary of this version.
func Examine(setup install.Setup, version string) (Report, error) {
	all, err := hosts.Adapters()
	if err != nil {
		return Report{}, err
	}
	c := &checkup{Setup: setup, version: version, layers: load.New(setup.Policy, setup.State), Report: Report{OK: true}}
	c.checkPolicy()
	if err := relay.CheckSettings(c.Policy, hosts.Governed()); err != nil {
		c.found(fault, "settings", "%v; until this is mended, every call that it applies to gets an ask", err)
	}
	own, _ := settings.Read(c.Policy, "")
	c.noteDaemonSettings(own.Daemon)
	reachable := c.checkDaemon(own)
	if !reachable {
		c.checkStore()
		c.checkIdleAudit()
	}
	c.checkEvidence(reachable)
	c.testCall("test call", own, reachable)
	for _, host := range all {
		c.checkHost(host, reachable)
	}
	return c.Report, nil
}

func (c *checkup) checkPolicy() {
	if s, _ := store.OpenLog(c.State); s != nil { // what is wrong with it is found below
		_ = c.layers.Recall(s)
		_ = s.Close()
	}
	_, status := c.layers.LoadNow()
	if notice := status.Notice(); notice != "" {
		c.found(fault, "policy", "%s", notice)
	} else {
		c.found(sound, "policy", "%s, from %s", status.Policy, c.Policy)
	}
	c.foundRemarks("policy", &status)
	if managed := status.Managed; managed != nil && managed.Error == "" {
		c.found(sound, "managed", "%s is in force", managed.Dir)
		c.foundRemarks("managed", managed)
	}
	here, _ := os.Getwd()
	if project := c.layers.ProjectAt(engine.Whereabouts{Cwd: here}); project != nil {
		c.checkProject(project)
	}
}

func (c *checkup) checkProject(project *load.Project) {
	switch notice, _ := project.Notice(); {
	case project.Error != "":
		c.found(fault, "project", "%s", notice)
	case notice != "":
		c.found(remark, "project", "%s", notice)
	case project.Trusted:
		c.found(sound, "project", "%s is trusted", project.Dir)
	default:
		c.found(sound, "project", "%s is untrusted, and only adds asks and blocks", project.Dir)
	}
	c.foundRemarks("project", &project.Status)
}

func (c *checkup) foundRemarks(subject string, status *load.Status) {
	for _, name := range status.Empty {
		c.found(remark, subject, "%s is empty, and keeps its previous text; to drop that, delete it", name)
	}
	for _, failure := range status.FailingTests {
		c.found(remark, subject, "a test fails, perhaps since a layer below changed, but the folder still serves: %s", failure)
	}
}

func (c *checkup) checkDaemon(own settings.Settings) (reachable bool) {
	ctx, cancel := context.WithTimeout(context.Background(), statusTimeout)
	defer cancel()
	var status struct {
		daemon.Status
		Diagnostics json.RawMessage `json:"diagnostics"` // they cannot be read back without their sources
		Managed     json.RawMessage `json:"managed"`
		Projects    json.RawMessage `json:"projects"`
	}
	running, err := client.Find(c.State)
	if err == nil {
		err = running.Do(ctx, http.MethodGet, "/v1/status", nil, &status)
	}
	switch absent := errors.Is(err, client.ErrNoDaemon); {
	case absent && reach.Held(c.State):
		c.found(fault, "daemon", "one holds %s, but its token or address file is wrong; restart it", c.State)
	case absent && (own.StartDaemon || settings.RequiresDaemon(c.State, "")):
		c.found(remark, "daemon", "not running; an adapter starts one when it needs it, or run bdsl serve")
		if when, why := hook.LastFailure(c.State); why != nil {
			c.found(remark, "daemon", "the last that an adapter started, at %s, failed: %v", when.Format(time.DateTime), why)
		}
	case absent:
		c.found(fault, "daemon", "not running, and start_daemon is off; run bdsl serve")
	case ctx.Err() != nil:
		c.found(fault, "daemon", "%s does not answer; restart it", running.URL)
	case err != nil:
		c.found(fault, "token", "%v; restart the daemon, which then takes the token in %s", err, c.State)
	default:
		c.found(sound, "daemon", "%s, pid %d; it takes the token", running.URL, status.PID)
		c.checkStatus(status.Status)
	}
	// Windows shows every file as open to all.
	if token, err := os.Stat(filepath.Join(c.State, "token")); err == nil && token.Mode()&0o077 != 0 && os.PathSeparator == '/' {
		c.found(fault, "token", "other users can read it; run chmod 600 %s", filepath.Join(c.State, "token"))
	}
	return err == nil
}

// checkStore finds what would keep a daemon from starting.
func (c *checkup) checkStore() {
	release, err := store.Claim(c.State)
	if errors.Is(err, reach.ErrLocked) {
		return
	}
	var s *store.Store
	if err == nil {
		defer release()
		s, err = store.Open(c.State)
	}
	if err == nil {
		err = s.Close()
	}
	if err != nil {
		c.found(fault, "state", "%v", err)
	}
}

func (c *checkup) checkStatus(status daemon.Status) {
	if !load.SameFolder(status.PolicyDir, c.Policy) {
		c.found(fault, "daemon", "it serves %s, not %s; restart it, or give --policy here", status.PolicyDir, c.Policy)
	}
	if status.Store.Error != "" {
		c.found(fault, "state", "nothing is being stored (%s); free space in %s, or make it writable", status.Store.Error, c.State)
	}
	c.foundSetAside(status.SetAside)
	c.checkAudit(status.Audit)
	c.checkFleet(status.Fleet)
	if said, err := client.StatusOf(c.State); err == nil && said.Outdated() {
		c.found(remark, "daemon", "%v", client.ErrOutdated)
	} else if status.Version != c.version {
		c.found(remark, "daemon", "it is version %s, and this is %s; run bdsl restart", status.Version, c.version)
	}
}

func (c *checkup) checkHost(host install.Adapter, reachable bool) {
	var problems []string
	installed := host.Installations()
	for _, adapter := range installed {
		own := adapter.Problems(c.Setup)
		if own == nil && adapter.Scope != install.User {
			c.found(sound, host.Name, "installed in the %s settings", adapter.Scope)
		}
		problems = append(problems, slices.DeleteFunc(own, func(p string) bool { return slices.Contains(problems, p) })...)
	}
	switch {
	case installed == nil && host.Found():
		c.found(remark, host.Name, "not governed; run bdsl install %s", host.Name)
		return
	case installed == nil:
		c.found(remark, host.Name, "not in use here: there is no %s", host.Dir)
		return
	}
	own, err := relay.ReadSettings(c.Policy, host.Name, hosts.Governed())
	if err != nil {
		problems = append(problems, err.Error())
	}
	for _, problem := range problems {
		c.found(fault, host.Name, "%s", problem)
	}
	if len(problems) == 0 {
		c.testCall(host.Name, own, reachable)
	}
	if own.Shadow {
		c.found(remark, host.Name, "in shadow mode, so nothing is enforced; to end that, run bdsl install %s --no-shadow", host.Name)
	}
}

// testCall names a tool that no host has. It is only judged, as every call is.
func (c *checkup) testCall(subject string, own settings.Settings, reachable bool) {
	call := &wire.Event{
		Type: wire.Call, Session: "doctor-" + rand.Text()[:8], ID: "1", Tool: "bdsl-doctor", Input: map[string]any{},
		Profile: own.Profile, Dials: own.Dials,
	}
	backend, where := client.Backend{PolicyDir: c.Policy, StateDir: c.State, InProcess: !reachable}, "in-process"
	if reachable {
		where = "by the daemon"
	}
	if replies, err := backend.Decide(call); err != nil {
		c.found(fault, subject, "a test call failed: %v", err)
	} else if reply := replies[0]; reply.Cause == wire.CauseError {
		c.found(fault, subject, "a test call failed: %s Mend the policy or %s.", reply.Reason, settings.File)
	} else {
		c.found(sound, subject, "a harmless call was decided %s: %s", where, reply.Action)
	}
}
