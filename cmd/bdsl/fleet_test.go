//go:build postgres && unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/store/fleet"
)

// A postgres is a scratch server with a socket in its own folder: a port could be taken while it is stopped.
type postgres struct {
	*testing.T
	dir, url string
	server   *exec.Cmd
}

func newPostgres(t *testing.T) *postgres {
	dir, err := os.MkdirTemp("", "bdsl-postgres") // not t.TempDir, whose parent another user cannot enter
	require.NoError(t, err)
	p := &postgres{T: t, dir: dir, url: "postgres://bdsl:PASSWORD@/postgres?port=5432&host=" + dir}
	t.Cleanup(func() {
		p.stop()
		assert.NoError(t, os.RemoveAll(dir))
	})
	output, err := p.command("initdb", "--username=bdsl", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8", "data").CombinedOutput()
	require.NoError(t, err, "%s", output)
	p.start()
	return p
}

func (p *postgres) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir, command.Env = p.dir, []string{"PATH=" + os.Getenv("PATH")}
	if os.Geteuid() == 0 { // PostgreSQL will not run as root
		const nobody = 65534
		require.NoError(p, os.Chown(p.dir, nobody, nobody))
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}

func (p *postgres) start() {
	p.server = p.command("postgres", "-D", "data", "-h", "", "-k", p.dir)
	require.NoError(p, p.server.Start())
	require.Eventually(p, func() bool {
		_, err := p.query(`SELECT 'up'`)
		return err == nil
	}, patience, 20*time.Millisecond)
}

// stop is PostgreSQL's immediate shutdown, which is as abrupt as a crash.
func (p *postgres) stop() {
	if p.server != nil {
		_ = p.server.Process.Signal(syscall.SIGQUIT)
		_ = p.server.Wait()
		p.server = nil
	}
}

func (p *postgres) query(sql string) ([]string, error) {
	conn, err := pgx.Connect(p.Context(), p.url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(p.Context())
	rows, _ := conn.Query(p.Context(), sql)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// The belief has no trained counts and all its evidence in one context, so its mean is (1 + yes) / (2 + yes + no).
const fleetPolicy = "(feature poking (cases (yes `call.tool == 'poke'`) (no else)))\n" +
	"(belief mine :features (poking))\n(decision tool-call (proceed (mean mine)) (block -1) (ask -1))\n"

type member struct {
	*site
	*served
	flags []string
	calls int
}

func (m *member) call() (*wire.Event, wire.Reply) {
	m.calls++
	event := &wire.Event{Type: wire.Call, Session: "PRIVATE", ID: fmt.Sprint(m.calls), Tool: "poke", Input: map[string]any{"command": "PRIVATE"}}
	return event, m.mustPost(m.site, event)
}

func (m *member) answer(times int, approve bool) {
	for range times {
		call, _ := m.call()
		m.mustPost(m.site, &wire.Event{Type: wire.Answer, Session: call.Session, ID: call.ID, Approve: &approve, Belief: "mine"})
	}
}

func (m *member) awaitFleet(wanted func(fleet.Status) bool) fleet.Status {
	m.Helper()
	var status struct{ Fleet fleet.Status }
	_, err := m.awaitStatus(func(text []byte) bool {
		status.Fleet = fleet.Status{}
		return json.Unmarshal(text, &status) == nil && wanted(status.Fleet)
	})
	require.NoError(m.site, err)
	return status.Fleet
}

// believes waits until the member counts the others' evidence at the given weight, and checks the belief that results.
func (m *member) believes(others, yes, no float64) {
	m.Helper()
	m.awaitFleet(func(s fleet.Status) bool { return s.Others == others })
	_, reply := m.call()
	assert.InDelta(m.site, (1+yes)/(2+yes+no), reply.Beliefs["mine"], 1e-9)
}

func TestFleet(t *testing.T) {
	database := newPostgres(t)
	var members []*member
	for _, name := range []string{"ann", "bob", "cat"} {
		m := &member{site: newSite(t), flags: []string{"--fleet", database.url, "--fleet-name", name, "--fleet-interval", "30ms"}}
		m.write("my.bdsl", fleetPolicy)
		m.served = m.serve(m.flags...)
		members = append(members, m)
	}
	ann, bob, cat := members[0], members[1], members[2]
	converge := func(count int) {
		t.Helper()
		require.Eventually(t, func() bool {
			views := map[string]bool{}
			for _, m := range members {
				views[m.awaitFleet(func(s fleet.Status) bool { return s.Connected && s.Members == count }).Pooled] = true
			}
			return len(views) == 1
		}, patience, 10*time.Millisecond)
	}
	fleetCommand := func(args ...string) string {
		output, err := exec.Command("bdsl", append([]string{"fleet", "--fleet", database.url}, args...)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}

	ann.answer(3, true)
	bob.answer(1, false)
	ann.believes(1, 3, 1)
	bob.believes(3, 3, 1)
	cat.believes(4, 3, 1)
	converge(3)

	t.Log("Without the database each goes on learning, and remembers the others over a restart.")
	database.stop()
	ann.answer(2, true)
	cat.answer(2, false)
	bob.mustPost(t, &wire.Event{Type: wire.Answer, Session: "PRIVATE", ID: "1", Approve: new(true), Belief: "mine"}) // a change of mind
	cat.kill()
	cat.served = cat.serve(cat.flags...)
	cat.awaitFleet(func(s fleet.Status) bool { return !s.Connected && s.Error != "" })
	cat.believes(4, 3, 3)

	t.Log("When it is back, everything counts once.")
	database.start()
	agree := func() {
		t.Helper()
		ann.awaitFleet(func(s fleet.Status) bool { return s.Others == 3 })
		bob.believes(7, 6, 2)
		converge(3)
		ann.believes(3, 6, 2)
		cat.believes(6, 6, 2)
	}
	agree()

	t.Log("So it does if the database loses everything.")
	_, err := database.query(`DROP TABLE bdsl_members`)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		names, _ := database.query(`SELECT name FROM bdsl_members`)
		return len(names) == 3
	}, patience, 10*time.Millisecond)
	agree()

	t.Log("A member counts for at most ten with the others, however it dresses its evidence up, and in full with itself.")
	var flood []map[string]any
	for i := range 43 {
		flood = append(flood, map[string]any{"key": fmt.Sprint(i), "belief": "mine", "no": 1, "context": map[string]string{"poking": "yes", "tool-name": fmt.Sprint("PRIVATE", i)}})
	}
	flood = append(flood, map[string]any{"key": "aside", "belief": "mine", "yes": 9, "context": map[string]string{"PRIVATE": "yes"}})
	body, err := json.Marshal(flood)
	require.NoError(t, err)
	require.NoError(t, cat.exchange(http.MethodPost, "/v1/evidence", string(body), nil))
	ann.believes(11, 6, 10)
	cat.believes(6, 6, 45)

	t.Log("Nothing but feature values and counts left any machine.")
	rows, err := database.query(`SELECT m::text FROM bdsl_members m`)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(rows), "poking")
	assert.NotContains(t, fmt.Sprint(rows), "PRIVATE")
	assert.NotContains(t, cat.output(), "PASSWORD")

	t.Log("A member can be withdrawn, and restored.")
	assert.Regexp(t, `cat .* withdrawn`, fleetCommand("withdraw", "cat"))
	ann.believes(1, 6, 0)
	cat.awaitFleet(func(s fleet.Status) bool { return s.Withdrawn })
	converge(2)
	fleetCommand("restore", "cat")
	ann.believes(11, 6, 10)
	converge(3)

	t.Log("A member whose row is nonsense is passed over.")
	_, err = database.query(`INSERT INTO bdsl_members (id, name, digest, tallies) VALUES ('x', '', '1', 'nonsense'),
		('y', '', '2', '[{"belief": "mine", "context": {"poking": "yes"}, "yes": -5, "no": 9}]')`)
	require.NoError(t, err)
	converge(5)
	ann.believes(11, 6, 10)
}

func TestFleetEvidenceStaysWhereItWasGiven(t *testing.T) {
	flags := []string{"--fleet", newPostgres(t).url, "--fleet-interval", "30ms"}
	teacher, pupil := &member{site: newSite(t)}, &member{site: newSite(t)}
	teacher.write("my.bdsl", fleetPolicy)
	pupil.write("my.bdsl", strings.NewReplacer("poking", "prodding", "'poke'", "'prod'").Replace(fleetPolicy))
	teacher.served, pupil.served = teacher.serve(flags...), pupil.serve(flags...)
	teacher.answer(8, true)
	_, err := pupil.awaitStatus(func(text []byte) bool {
		return strings.Contains(string(text), "the fleet's evidence for mine is set aside")
	})
	require.NoError(t, err)
	pupil.believes(0, 0, 0)
	pupil.write("my.bdsl", fleetPolicy)
	pupil.believes(8, 8, 0)
}

func TestFleetEvidenceIsNotTheUsersOwn(t *testing.T) {
	flags := []string{"--fleet", newPostgres(t).url, "--fleet-interval", "30ms"}
	teacher, pupil := &member{site: newSite(t)}, &member{site: newSite(t)}
	for _, m := range []*member{teacher, pupil} {
		// Other evidence is worth two answers at most, beside a context's own.
		m.write("my.bdsl", strings.Replace(fleetPolicy, ":features", ":confidence 2 :features", 1))
		m.served = m.serve(flags...)
	}
	teacher.answer(8, true)
	pupil.believes(8, 8, 0)
	pupil.answer(2, false)
	_, reply := pupil.call()
	assert.InDelta(t, 2*0.9/4, reply.Beliefs["mine"], 1e-9, "two answers of one's own weigh as much as the fleet's eight")
}

func TestFleetSharesOutcomesAmountsAndDates(t *testing.T) {
	const policy = `(belief cause :outcomes (flaky bug) :half-life "8d") (belief minutes :amount 10)
		(decision failure (retry (* -1 (chance cause bug) (mean minutes))) (page -5))`
	database := newPostgres(t)
	var members []*member
	for range 2 {
		m := &member{site: newSite(t)}
		m.write("my.bdsl", policy)
		m.served = m.serve("--fleet", database.url, "--fleet-interval", "30ms")
		members = append(members, m)
	}
	ann, bob := members[0], members[1]
	then := time.Now().Add(-8 * 24 * time.Hour).Truncate(24 * time.Hour)
	for _, id := range []string{"1", "2"} {
		ann.mustPost(ann.site, &wire.Event{Type: wire.Decide, Decision: "failure", ID: id})
		ann.mustPost(ann.site, &wire.Event{Type: wire.Answer, ID: id, Outcome: "bug", Time: then})
		ann.mustPost(ann.site, &wire.Event{Type: wire.Answer, ID: id, Amount: new(400.0)})
	}
	ann.mustPost(ann.site, &wire.Event{Type: wire.Usage, Session: "s", Model: "PRIVATE", Seconds: 3})

	bob.awaitFleet(func(s fleet.Status) bool { return s.Others == 4 })
	reply := bob.mustPost(bob.site, &wire.Event{Type: wire.Decide, Decision: "failure", Time: then.Add(8 * 24 * time.Hour)})
	assert.InDelta(t, 2.0/3, reply.Beliefs["cause.bug"], 1e-9, "two bugs, a half-life ago")
	assert.InDelta(t, 270, reply.Amounts["minutes"], 1e-9)

	ann.mustPost(ann.site, &wire.Event{Type: wire.Answer, ID: "1", Outcome: "flaky"})
	ann.mustPost(ann.site, &wire.Event{Type: wire.Answer, ID: "1", Belief: "unsafe", Approve: new(true)})
	bob.awaitFleet(func(s fleet.Status) bool { return s.Others == 5 })
	rows, err := database.query(`SELECT m::text FROM bdsl_members m`)
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprint(rows), "PRIVATE")
}

func TestFleetPage(t *testing.T) {
	page, err := os.ReadFile("../../docs/fleet.md")
	require.NoError(t, err)
	const shown = "postgres://bdsl@db.example.net/bdsl?sslmode=verify-full"
	require.Contains(t, string(page), shown)
	url, r := newPostgres(t).url, newReader(t, "fleet.md")
	r.env = append(r.env, "BDSL_FLEET="+url)
	r.follow(strings.ReplaceAll(string(page), shown, url))
}
