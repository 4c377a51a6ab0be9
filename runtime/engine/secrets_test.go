package engine

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// These rules quote a command in each way that a policy can.
const quotingRules = "(rule quote :then block :when `call.kind == 'shell'`\n" +
	":reason `call.commands.map(c, cite_text(c.line) + c.input + c.args.join(',').lowerAscii()).join(' ') + cite_text(call.command)`)\n" +
	"(result-rule again :when `true` :advice `call.commands.map(c, c.line).join(' ')`)"

// In each command, § is a word whose value is the secret, and ¶ is a gap between words.
func secretCommands() []string {
	return []string{
		"deploy¶--token¶§", "deploy¶--db-password=§¶--fast", "DB_PASSWORD=§¶./run", "export¶API_KEY=§", "SMTP_PASS=§",
		"curl¶-sS¶https://example.com¶-u¶dev:§", "curl¶-H¶'X-Auth-Token: '§¶https://example.com", "mysql¶-h¶db¶-uroot¶-p§¶app",
		"sshpass¶-p¶§¶ssh¶db¶uptime", "echo¶§¶|¶docker¶login¶-u¶dev¶--password-stdin", "gh¶auth¶login¶--with-token¶<<<¶§",
		"printf¶%s¶§¶|¶sudo¶-S¶id", "aws¶configure¶set¶aws_secret_access_key¶§", "gh¶secret¶set¶DEPLOY¶--body¶§",
		"docker¶run¶-e¶POSTGRES_PASSWORD=§¶postgres", "kubectl¶create¶secret¶generic¶a¶--from-literal=k=§",
		"helm¶install¶a¶b¶--set¶auth.password=§", "redis-cli¶-a¶§¶ping", "openssl¶enc¶-pass¶pass:§", "htpasswd¶-b¶users¶dev¶§",
		"keytool¶-list¶-storepass¶§", "vault¶login¶§", "npm¶config¶set¶//r.example/:_authToken¶§", "fly¶secrets¶set¶A=§",
		"read¶-r¶TOKEN¶<<<¶§", "twine¶upload¶-p¶§¶dist", "redis-cli¶CONFIG¶SET¶requirepass¶§", "curl¶-b¶sid=§¶https://example.com",
	}
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func doubleQuoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(text) + `"`
}

func eachByte(format, text string) (spelled string) {
	for _, c := range []byte(text) {
		spelled += fmt.Sprintf(format, c)
	}
	return spelled
}

// spell writes pieces of a secret as one word. It returns any assignments that the word needs, and what would give a piece away.
func spell(r *rand.Rand, pieces []string) (assignments, word string, telltales []string) {
	for i, piece := range pieces {
		switch r.IntN(6) {
		case 0:
			word += doubleQuoted(piece)
		case 1:
			word += `\` + strings.Join(strings.Split(piece, ""), `\`)
		case 2:
			word += "$'" + eachByte(`\x%02x`, piece) + "'"
			telltales = append(telltales, eachByte("x%02x", piece[len(piece)-4:]))
		case 3:
			assignments += fmt.Sprintf("v%d=%s; ", i, singleQuoted(piece))
			word += fmt.Sprintf(`"$v%d"`, i)
		default:
			word += singleQuoted(piece)
		}
		if i < len(pieces)-1 && r.IntN(4) == 0 {
			word += "\\\n"
		}
	}
	return assignments, word, telltales
}

func TestNoSpellingOfASecretIsStoredOrSaid(t *testing.T) {
	r, policy := rand.New(rand.NewPCG(5, 11)), compile(t, quotingRules)
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for range 600 {
		form := pick(secretCommands()...)
		var pieces, cores []string
		for range 1 + r.IntN(3) {
			core := fmt.Sprintf("zq%dk%d", r.IntN(10), 100+r.IntN(900))
			odd := pick("", "", "$", "!", "'", `"`, `\`, "#", "*", "é")
			if !strings.Contains(form, "X-Auth") && len(pieces) > 0 {
				odd = pick(odd, " ", ";", "&", "(") // which would end the value of a header
			}
			pieces, cores = append(pieces, odd+core), append(cores, core)
		}
		if strings.Contains(form, "X-Auth") {
			pieces[0] = cores[0]
		}
		assignments, word, telltales := spell(r, pieces)
		command := assignments + strings.NewReplacer("§", word, "¶", pick(" ", "  ", "\t", " \\\n  ")).Replace(form)
		command = pick(command, command, "cd app && "+command, "bash -c "+singleQuoted(command), "sh -c "+doubleQuoted(command))

		journal := &memoryJournal{}
		e := New(policy, Options{Journal: journal})
		call, err := e.Handle(&wire.Event{Type: wire.Call, Session: "s", ID: "1", Tool: "Bash", Input: map[string]any{
			"command": command, "description": "Log in with " + strings.Join(pieces, ""),
		}})
		require.NoError(t, err)
		require.Equal(t, "quote", call.Rule, command)
		replies, err := json.Marshal([]wire.Reply{call, send(t, e, `{"type": "result", "id": "1", "output": "done"}`)})
		require.NoError(t, err)
		seen := strings.NewReplacer(`\n`, "", `\`, "", "'", "", `"`, "").Replace(journal.stored.String() + string(replies))
		for _, telltale := range append(telltales, cores...) {
			if strings.Contains(seen, telltale) {
				t.Errorf("%s is left of\n%s", telltale, command)
			}
		}
	}
}

func TestPasswordsInInlineCodeAreMasked(t *testing.T) {
	policy := compile(t, "")
	for _, form := range []string{
		`python3 -c "connect(password='%s')"`, `mysql -e "SET PASSWORD FOR dev = '%s'"`, `psql "host=db password=%s user=dev"`,
		"cat > db.yml <<EOF\ndb:\n  password: %s\nEOF", `printf 'password = %s\n' > db.ini`, `: ${DB_PASSWORD:=a1%s}`,
	} {
		event := &wire.Event{Type: wire.Call, Tool: "Bash", Input: map[string]any{"command": fmt.Sprintf(form, "Opensesame")}}
		masked, _ := MaskerOf(policy, event).MaskJSON(event.Input)
		assert.NotContains(t, fmt.Sprint(masked), "Opensesame")
	}
}

func TestOrdinaryCommandsAreStoredWhole(t *testing.T) {
	policy := compile(t, "")
	for _, command := range []string{
		`deploy --token "$TOKEN" --password "${PW}" --api-key $(cat key)`, `curl -u "$USER:$PASS" https://example.com`,
		`echo "$TOKEN" | docker login --password-stdin`, "SSH_KEY=~/.ssh/id_ed25519 MAX_TOKENS=4096 make deploy",
		"GOOGLE_APPLICATION_CREDENTIALS=/etc/app/key.json ./run", "mysql -p app", "mkdir -p build && docker run -p 80:80 web",
		"gh secret set DEPLOY < key.txt", `git commit -m "token: refresh before it expires"`, "login --token-file token.txt",
		`bash -c 'TOKEN=$(gh auth token) ./run --all'`, "cat > a.py <<'EOF'\nconnect(user=user, password=password)\nEOF",
	} {
		event := &wire.Event{Type: wire.Call, Tool: "Bash", Input: map[string]any{"command": command}}
		masked, _ := MaskerOf(policy, event).MaskJSON(event.Input)
		assert.Equal(t, event.Input, masked)
	}
}

func TestPlaceholdersAreKnownAfterARestartAndInAFork(t *testing.T) {
	policy, options := compile(t, ""), Options{Journal: &memoryJournal{}, Key: []byte("key")}
	e := New(policy, options)
	send(t, e, `{"type": "call", "id": "1", "tool": "Bash", "input": {"command": "cat app.ini"}}`)
	send(t, e, `{"type": "result", "id": "1", "output": "DB_PASSWORD=hunter"}`)
	const write = `{"type": "call", "session": %q, "id": "2", "tool": "Write", "input": {"file_path": "app.ini", "content": "DB_PASSWORD=[masked variable]"}}`
	e = New(policy, options)
	assert.Equal(t, "write-placeholder", send(t, e, write, "s").Rule)
	assert.Equal(t, wire.Proceed, send(t, e, write, "other").Action)
	assert.Equal(t, "write-placeholder", send(t, e, `{"parent": "s", `+write[1:], "fork").Rule)
}

func TestAJudgeIsNotShownASecretThatOnlyParsingFinds(t *testing.T) {
	jev := startFakeJev(t)
	judgedBy(t, jev, Options{}, exampleGate(t)).send(shellCall("./sync.sh --token 'Open'\"sesame\" <<EOF\nall\nEOF"))
	requests := jev.asked()
	require.Len(t, requests, 1)
	assert.Contains(t, requests[0], "--token [masked ")
	assert.NotContains(t, requests[0], "sesame")
}

func TestAJudgeDoesNotVouchForWordsThatMaskingHides(t *testing.T) {
	jev := startFakeJev(t)
	s := judgedBy(t, jev, Options{}, exampleGate(t))
	for _, event := range []wire.Event{
		shellCall("PASSWORD=retire ./sync.sh retire"),
		shellCall("./sync.sh --token etire retire"),
		shellCall("PASSWORD='retire db1'; ./sync.sh $PASSWORD"),
		{Type: wire.Call, Tool: "mcp__wiki__publish_page", Input: map[string]any{"password": "retire-all", "title": "retire-all"}},
	} {
		reply := s.send(event)
		assert.Equal(t, wire.Ask, reply.Action, event.Input)
		assert.Contains(t, reply.Reason, "also given as a secret", event.Input)
		assert.Empty(t, jev.asked(), event.Input)
	}
	for _, command := range []string{"PASSWORD=sesame ./sync.sh all", "./sync.sh --token sesame", "TOKEN=zq81k207x; ./sync.sh $TOKEN"} {
		s.send(shellCall(command))
		assert.Len(t, jev.asked(), 1, command)
	}
}

// A hook sends a result again if the daemon dies between recording it and replying.
func TestARepeatedResultIsMaskedAsItWasAtFirst(t *testing.T) {
	const result = `{"type": "result", "id": "1", "output": "Opensesame"}`
	e := New(compile(t, ""), Options{Journal: &memoryJournal{}})
	send(t, e, `{"type": "call", "id": "1", "tool": "Bash", "input": {"command": "echo $DB_PASSWORD"}}`)
	for _, e := range []*Engine{e, e, New(e.Policy(), e.options)} {
		assert.Equal(t, "[masked printed-value]", send(t, e, result).Output)
	}
}
