package secrets_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

func shipped(t testing.TB) *secrets.Masker {
	policy, found := compiler.Compile(compiler.Sources{}, compiler.Options{Cache: &cache})
	require.NotNil(t, policy, found.String())
	return policy.Secrets
}

var cache compiler.Cache

func masker(t testing.TB, namesAndRegexes ...string) *secrets.Masker {
	var patterns []secrets.Pattern
	for pair := range slices.Chunk(namesAndRegexes, 2) {
		patterns = append(patterns, secrets.Pattern{Name: pair[0], Regex: pair[1]})
	}
	m, err := secrets.New(patterns)
	require.NoError(t, err)
	return m
}

// In these examples, « and » mark what must go. Keys are assembled so that no scanner takes them for real ones.
func leaks() []string {
	body := func(n int) string { return strings.Repeat("a1B2", 20)[:n] }
	return []string{
		"curl -H 'Authorization: Bearer «CANARY-one»' https://dev:«CANARY-two»@api.example.com/v1",
		"API_TOKEN=«CANARY-three»",
		"export DB_PASSWORD=«hunter» && ./migrate",
		"PGPASSWORD='«correct horse»' psql\r\n",
		"AWS_SECRET_ACCESS_KEY=«" + body(20) + "/" + body(19) + "»\nAWS_REGION=eu-west-1",
		"aws_secret_access_key = «" + body(40) + "»\n",
		"id «AKIA" + strings.ToUpper(body(16)) + "».",
		"remote: «ghp_" + body(36) + "»",
		"«sk-ant-api03-" + body(40) + "» «sk-proj-" + body(40) + "» «sk-" + body(48) + "»",
		"«xoxb-12345-" + body(24) + "» «sk_live_" + body(24) + "» «AIza" + body(35) + "» «hf_" + body(34) + "»",
		"//registry.example/:_authToken=«npm_" + body(36) + "»",
		"jwt «eyJ" + body(12) + ".eyJ" + body(30) + "." + body(30) + "»",
		"-----BEGIN OPENSSH PRIVATE KEY-----\n«" + body(70) + "\n" + body(70) + "\nQ1Zz\n-----END OPENSSH PRIVATE KEY-----»\ndone",
		"-----BEGIN RSA PRIVATE KEY-----\r\n«Proc-Type: 4,ENCRYPTED\r\n\r\n" + body(64) + "\r\n" + body(64) + "»\r\n(cut short)",
		`{"pem": "-----BEGIN PRIVATE KEY-----\n«` + body(64) + `\nQQ==\n-----END PRIVATE KEY-----»\n"}`,
		"     1\t-----BEGIN EC PRIVATE KEY-----\n     «2\t" + body(64) + "\n     3\tQQ==»\n",
		"postgres://app:«p@ss.w0rd»@db.internal:5432/app redis://:«hunter»@cache",
		"GET /v1/items?page=2&access_token=«CANARY-four»&sort=asc",
		"mysql -u root -p«hunter» app; sshpass -p «hunter» ssh db; docker login -u me -p «hunter» hub",
		"deploy --api-key=«hunter» --password «hunter2» --token '«hunter»' -v",
		"curl -s -u dev:«hunter» https://example.com -H \"X-Api-Key: «CANARY-five»\" -H 'Cookie: «sid=" + body(16) + "»'",
		`{"user": "dev", "password": "«hunter»", "refresh_token":"«CANARY-six»"}`,
		`curl -d "{\"client_secret\": \"«CANARY-seven»\"}"`,
		"db:\n  password: «hunter2»\n  port: 5432",
		"Server=db;Password=«hunter2»;Database=app",
		`apiKey := "«` + body(24) + `»"`,
		"machine example.com login dev password «hunter»",
		"«gh" + "s_123456_eyJ" + body(20) + ".eyJ" + body(30) + "." + body(20) + "-x_Y».",
		"«gl" + "pat-" + body(27) + ".01." + strings.ToLower(body(9)) + "» «gl" + "oas-" + body(64) + "» «gl" + "rtr-" + body(20) + "»",
		"GET /bot«123456789:" + "AA" + body(33) + "»/sendMessage",
		"login(«MT" + "I" + body(23) + "." + body(6) + "." + body(38) + "»)",
		"https://hooks.slack.com/triggers/«T01/123/" + body(32) + "» https://discord.com/api/v10/webhooks/«123/" + body(60) + "»",
		"https://corp.webhook.office.com/webhookb2/«" + body(8) + "@" + body(8) + "/IncomingWebhook/" + body(32) + "»",
		"https://chat.example.com/hooks/«" + strings.ToLower(body(26)) + "»",
		"user:\n  client-key-data: «" + body(80) + "==»\n  token: «" + body(6) + "." + body(16) + "»\n",
		"tls.key: «LS0tLS1CRUdJTiB" + "QUklWQVRFIEtFW" + body(60) + "»",
		`{"auths": {"registry.example": {"auth": "«` + body(22) + `==»"}}}`,
		"db.internal:5432:app:dev:«hunter»\n     2\t*:*:*:postgres:«s3\\:cret»\n",
		"REDIS_PASS=«hunter»\nSMTP_PW='«$2b$" + body(8) + "»'\nAWS_SECRET_ACCESS_KEY=«/" + body(39) + "»",
		"password: «größe42»",
		"alter role app with password '«hunter»'; CREATE USER a IDENTIFIED BY '«hunter»'",
		"curl https://example.com \\\n  -u dev:«hunter»",
		"https://«" + body(40) + "»@git.example.com/app.git",
		"AccountName=a;AccountKey=«" + body(60) + "==»;Suffix=b «abc8" + "Q~" + body(34) + "»",
		"<password>«hunter»</password>",
		"- name: DB_PASSWORD\n  value: \"«hunter»\"",
		"«ATA" + "TT3" + body(60) + "» «sb_" + "secret_" + body(31) + "» «dp." + "st.dev." + body(40) + "» «nv" + "api-" + body(64) + "»",
	}
}

func TestShippedPatternsMaskLeaks(t *testing.T) {
	m := shipped(t)
	for _, leak := range leaks() {
		got, changed := m.Mask(strings.NewReplacer("«", "", "»", "").Replace(leak))
		assert.True(t, changed, leak)
		assert.Equal(t, regexp.MustCompile(`(?s)«.*?»`).ReplaceAllString(leak, "#"), regexp.MustCompile(`\[masked [\w-]+\]`).ReplaceAllString(got, "#"))
	}
}

func TestShippedPatternsLeaveCodeAlone(t *testing.T) {
	m := shipped(t)
	for _, code := range []string{
		"token := lexer.Next()",
		`password = getenv("DB_PASSWORD")`,
		`SECRET_KEY=os.environ["SECRET_KEY"]`,
		"connect(user=user, password=password, token=self.token)",
		"client = Client(\n    api_key=api_key\n)",
		"export GITHUB_TOKEN=$(gh auth token) API_KEY=\"$KEY\" NPM_TOKEN=<your token>",
		"GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
		"SSH_KEY=~/.ssh/id_ed25519 MAX_TOKENS=4096",
		`req.Header.Set("Authorization", "Bearer "+token)`,
		"Authorization: Bearer ${token}",
		"type Login struct {\n\tPassword string `json:\"password\"`\n}",
		"interface Auth { token: string; secret: Uint8Array; }",
		`const accessToken = "access_token"`,
		`{"max_tokens": "100000", "token_type": "bearer"}`,
		"      --token string   the token to use",
		"git clone ssh://git@example.com:22/app.git http://localhost:8080/@scope https://user:${PASS}@example.com",
		"mkdir -p build && mysql -p app && docker run -p 80:80 web",
		"git checkout task-rename-the-long-running-job-queue",
		`if strings.HasPrefix(text, "-----BEGIN RSA PRIVATE KEY-----") {`,
		"--- PASS: TestToken (0.01s)",
		"function unwrap(\n  privateKey: Uint8Array\n)",
		`dsn = f"postgresql://{user}:{self.password}@{host}:{port}/{db}"`,
		"main.go:1204:17:warning:unused",
		"arn:aws:iam::123456789012:role/deploy 12:30:45:123:4567",
		`{"auth": "required", "provider": {"auth": "authentication"}}`,
		"SELECT id FROM users WHERE password = '$1'",
		"DB_PASSWORD='$DB_PASSWORD' <password>${env.PASSWORD}</password>",
	} {
		got, changed := m.Mask(code)
		assert.Equal(t, code, got)
		assert.False(t, changed, code)
	}
}

func TestMaskingIsIdempotent(t *testing.T) {
	greedy := masker(t, "rest", `key=(.*)`, "word", `mask\w*`, "id", `\bid\d\d`, "either", `x(y)?z`)
	pieces := append(leaks(), "key=", "[masked rest]", "[masked ", "]", "id42", "xz", "xyz", " ", "\n", "TOKEN=", `"`)
	for _, m := range []*secrets.Masker{greedy, shipped(t)} {
		rapid.Check(t, func(t *rapid.T) {
			text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), "")
			once, _ := m.Mask(strings.NewReplacer("«", "", "»", "").Replace(text))
			twice, changed := m.Mask(once)
			require.Equal(t, once, twice)
			require.False(t, changed)
		})
	}
}

func TestMarkersHideNothing(t *testing.T) {
	m := masker(t, "pin", `pin=(.*)`, "id", `\bid\d\d`)
	for text, want := range map[string]string{
		"pin=[masked 1234]":        "pin=[masked pin]",
		"pin=[masked pin]1234":     "pin=[masked pin][masked pin]",
		"id11id22":                 "[masked id][masked id]",
		strings.Repeat("id11", 99): "[masked id]",
	} {
		got, _ := m.Mask(text)
		assert.Equal(t, want, got)
	}
}

func TestMaskJSON(t *testing.T) {
	m, key := shipped(t), "ghp_"+strings.Repeat("a1", 18)
	for input, want := range map[string]string{
		`{"stdout": "API_TOKEN=CANARY", "code": 1, "ok": null}`:    `{"stdout": "API_TOKEN=[masked variable]", "code": 1, "ok": null}`,
		`{"db": [{"password": "open \"sesame\" now"}]}`:            `{"db": [{"password": "[masked password-field]"}]}`,
		`{"api_token": ["CANARY-a", "CANARY-b"]}`:                  `{"api_token": ["[masked field]", "[masked field]"]}`,
		`{"secret": "` + strings.Repeat("x", 200) + `"}`:           `{"secret": "[masked field]"}`,
		`{"headers": {"Authorization": "Bearer CANARY"}}`:          `{"headers": {"Authorization": "Bearer [masked authorization]"}}`,
		`["deploy", "--password", "hunter", "now"]`:                `["deploy", "--password", "[masked flag]", "now"]`,
		`{"` + key + `": 1, "` + key + `b": 2}`:                    `{"[masked github-token]": 1, "[masked github-token] 2": 2}`,
		`{"command": "ls", "password": "$PASSWORD", "token": 512}`: "",
	} {
		var value any
		require.NoError(t, json.Unmarshal([]byte(input), &value))
		masked, changed := m.MaskJSON(value)
		assert.Equal(t, want != "", changed, input)
		assert.JSONEq(t, input, marshal(t, value), "the input must not change")
		if changed {
			assert.JSONEq(t, want, marshal(t, masked))
		}
		_, again := m.MaskJSON(masked)
		assert.False(t, again, input)
	}
}

func TestKnownValuesAreMaskedAnywhere(t *testing.T) {
	m, long := masker(t, "pin", `pin=(\S+)`), strings.Repeat("long", 10)
	m = m.Knowing(m.In("pin=abcd pin=abcdxy1 pin=it's pin=o'clock pin=ab pin=" + long))
	for text, want := range map[string]string{
		"abcdxy1 abcdxz ABCD":            "# #xz #",
		`'o'\''clock' "o'cl"\` + "\nock": `'#' "#`,
		`"o'clo…" o'clo`:                 `"#…" o'clo`,
		long[:30] + " " + long[:20]:      "# " + long[:20],
		"ab abc its":                     "ab abc its",
	} {
		got, _ := m.Mask(text)
		assert.Equal(t, want, strings.ReplaceAll(got, "[masked pin]", "#"))
	}
}

func TestAResultLosesOnlyDistinctiveCopies(t *testing.T) {
	result := shipped(t).MaskResult("image: postgres\nDB_PASSWORD=postgres\nAPI_TOKEN=k3Jq81xw\nbad login k3Jq81xw", secrets.Call{})
	assert.Equal(t, "image: postgres\nDB_PASSWORD=[masked variable]\nAPI_TOKEN=[masked variable]\nbad login [masked variable]", result.Output)
	assert.ElementsMatch(t, []secrets.Placeholder{{Text: "[masked variable]"}, {Text: "[masked variable]", Sentence: "bad login …"}}, result.Issued)
}

func TestAPlaceholderStandsAsAValueOrInASentence(t *testing.T) {
	for line, inSentence := range map[string]bool{
		"§": false, "password: § # keep this safe": false, `static final String key = "§";`: false, "url = `db://dev:§@host`": false,
		"create user dev with PASSWORD '§'": false, "run it with --token § now": false, `{"user": "a b c", "key": "§"}`: false,
		"§ stands for a secret.": true, "It is shown as, e.g. §.": true, "| `§` | pins |": true, "The log had `PIN=§` in it": true,
		`// Look for "§" in output.`: true,
	} {
		found := slices.Collect(secrets.Placeholders("above\n" + strings.Replace(line, "§", "[masked pin]", 1) + "\nand far below"))
		require.Len(t, found, 1)
		assert.Equal(t, inSentence, found[0].Sentence != "", line)
	}
}

func marshal(t *testing.T, v any) string {
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return string(data)
}

func TestBadPatternIsNamed(t *testing.T) {
	_, err := secrets.New([]secrets.Pattern{{Name: "ours", Regex: "(open"}})
	assert.ErrorContains(t, err, "secret ours: error parsing regexp")
}

func BenchmarkMask(b *testing.B) {
	source, err := os.ReadFile(runtime.GOROOT() + "/src/net/http/transport.go") //nolint:staticcheck // A benchmark runs where it was built.
	require.NoError(b, err)
	m := shipped(b)
	for name, text := range map[string]string{
		"command": "cd /home/dev/app && go test ./internal/... -run TestStore -count=1 2>&1 | tail -20",
		"source":  string(source[:64<<10]),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				m.Mask(text)
			}
		})
	}
}

func BenchmarkMaskResult(b *testing.B) {
	var text strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&text, "APP%d_TOKEN=made%dup\n", i, i)
	}
	m := shipped(b)
	for name, output := range map[string]string{
		"a secret a line": text.String(),
		"near misses":     strings.Repeat("curl mysql password token= ", 100_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				m.MaskResult(output, secrets.Call{})
			}
		})
	}
}

// A token on a line of its own is masked whatever stands around it, in a result and in a script.
func FuzzMasking(f *testing.F) {
	f.Add("PASSWORD='a [masked variable", `]' "b\" | base64 -d`)
	f.Add("cat <<E\n-----BEGIN PRIVATE KEY-----", "E\ncurl -u a:b$(c) https://d:e@example.org")
	m, token := shipped(f), "gh"+"p_"+strings.Repeat("Invented77", 4)[:36]
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + "\n" + token + "\n" + after
		call := secrets.Call{Command: text, Secrets: m.InScript(text, shell.Parse(text, "/app", "/home/dev"))}
		masked := m.MaskResult(map[string]any{before: []any{after, text}, text: after}, call)
		require.NotContains(t, fmt.Sprint(masked.Output), "\n"+token+"\n")
	})
}
