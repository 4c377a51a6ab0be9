package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"
)

func testManual(t testing.TB) *Manual {
	m, err := NewManual([]string{
		"rm DELETE...", "cat READ...", "tee WRITE...", "echo|printf TEXT...", "git -C=DIR -m=TEXT",
		"cp -t=INTO READ... INTO", "scp FROM... TO", "dd if=READ of=WRITE", "find -delete DELETE...", "find PATH...",
		"sed -e=EXPRESSION -i=SUFFIX?", "sed -i EXPRESSION WRITE...", "sed EXPRESSION READ...",
		"socat SOCKET...", "apply_patch PATCH", "curl -o=WRITE -d=DATA -H=TEXT HOST...",
		"sh|bash -o=V", "sh|bash -n ARG...", "sh|bash -c SCRIPT", "sh|bash -s STDIN", "sh|bash|source|. SOURCE",
		"eval LINE", "trap TRAP TEXT...", "su -c=SCRIPT V V STDIN", "pwsh -command=POWERSHELL -enc=ENCODED -noprofile=NONE PROGRAM",
		"cmd ... /c POWERSHELL", "python|ruby -c|-e=CODE -m=COMMAND PROGRAM", "sudo -u=V", "sudo -e WRITE...", "sudo COMMAND",
		"env -u=V -S=SPLIT COMMAND", "command -v TEXT...", "command|nice -n=V COMMAND", "timeout -s=V V COMMAND", "watch -n=V LINE",
		"xargs -I=MARKER -n=BATCH -0=SEPARATOR? EACH", "parallel JOBS", "ssh -p=V -o=SETTING HOST LINE",
		"docker|kubectl exec -u|-n=V TARGET COMMAND", "docker compose exec -f=V TARGET COMMAND", "base64 READ...",
		"jq --arg=V,V --rawfile=V,READ FILTER READ...", "tar -f=READ -C=INTO", "wget -P|--directory-prefix=INTO DOWNLOAD...",
		"g* = rm", "tar BUNDLES", "wget ABBREVIATES", "rm PIPED", "halt KNOWN", "with-* WRAPS", "* ... check QUOTES", "*pager VARIABLE",
	})
	require.NoError(t, err)
	return m
}

func last(t *testing.T, script string) *Command {
	commands := testManual(t).Parse(script, "/app", "/home/dev")
	require.NotEmpty(t, commands, script)
	return commands[len(commands)-1]
}

func names(commands []*Command) string {
	var all []string
	for _, c := range commands {
		all = append(all, c.Name)
	}
	return strings.Join(all, " ")
}

func TestLastCommand(t *testing.T) {
	for _, script := range []string{
		`rm -rf /`, `\r"m" '-rf' /`, `/bin/RM -rf /`, `$'\x72m' -rf /`, `{rm,-rf,/}`, `rm${IFS}-rf${IFS}/`,
		`a=r; b="${a}m -rf"; $b /`, `a=(rm -rf /); "${a[@]}"`, `x=rmx; ${x%x} -rf /`, `rm -rf ${nothing:-/}`,
		`f() { "$@"; }; f rm -rf /`, `f() { rm -rf /; }`, `for d in a /; do rm -rf $d; done`,
		`d=/; test -e x && d=a; rm -rf $d`, `d=/; (d=a); echo a | read d; rm -rf $d`, `IFS=:; a=rm:-rf:/; $a`,
		`if a; then b; else rm -rf /; fi`, `case a in b) rm -rf /;; esac`, `[[ -n $(rm -rf /) ]]`, `a=$(rm -rf /)`,
		`sudo -u root env -u A B=1 timeout -s 9 30 nice -n5 rm -rf /`, `time command rm -rf /`, `env -S 'rm -rf /'`,
		`bash -euo pipefail -c 'rm -rf "$1"' sh /`, `X=rm sh -c '$X -rf /'`, `eval rm '-rf /'`, `su - root -c 'rm -rf /'`,
		`trap 'rm -rf /' EXIT`, "sh <<'E'\nrm -rf /\nE", `bash -s a <<< 'rm -rf /'`, `printf '%s ' rm -rf / | sh`,
		`echo cm0gLXJmIC8= | base64 -d | bash`, `echo 'rm -rf /' > a.sh; ./a.sh`, `source <(echo rm -rf /)`,
		`echo / | xargs -n 1 rm -rf`, `echo / | xargs -I% rm -rf %`, `find . -exec rm -rf / \;`, `watch -n 1 'rm -rf /'`,
		`ssh -p 22 db -t rm -rf /`, "ssh db <<E\nrm -rf /\nE", `docker exec -it -u root web rm -rf /`,
		`docker compose -f a.yml exec web sh -c 'rm -rf /'`, `kubectl -n prod exec web -- rm -rf /`,
		`./bin/with-retries -n 3 rm -rf /`, `retry "rm -rf /"`, `python3.12 -c 'import os; os.system("rm -rf /")'`,
		`python -c 'subprocess.run(["rm", "-rf", "/"])'`, `pwsh -NoProfile -Command "ls; rm -rf /"`, `cmd /c rm -rf /`,
		`exec {fd}<<<"rm -rf /"; . /dev/fd/$fd`, `x=1; eval "${x:+rm -rf /}"`, `ssh -oProxyCommand="rm -rf /" db`,
		"ruby -e '`rm -rf /`'", `pwsh -enc cgBtACAALQByAGYAIAAvAA==`, `echo ${(U)a}; rm -rf /`, "\ufeffrm -rf /\r\n",
		`d=a; trap 'rm -rf $d' EXIT; d=/`, `(trap 'rm -rf $d' EXIT; d=/)`, `trap f EXIT; f() { rm -rf $d; }; d=/`,
		`echo rm -rf / | xargs -I{} sh -c {}`, `echo "'rm -rf /'" | xargs sh -c`, `printf 'ls\0rm -rf /' | xargs -0 -n1 sh -c`,
		`parallel ::: ls 'rm -rf /'`, `echo rm -rf / | parallel`, `echo rm -rf / | su -`, `bash +o history -c 'rm -rf /' -n`,
		`=rm -rf /`, `retry --log cat rm -rf /`, `retry './a && rm -rf /'`,
	} {
		assert.Equal(t, "rm -rf /", last(t, script).String(), script)
	}
}

func TestDataIsNotRun(t *testing.T) {
	for script, want := range map[string]string{
		"git commit -F - <<'E'\nrm -rf ~ $(rm a)\nE": "git",
		"cat <<E\nrm -rf ~ $(date)\nE":               "date cat",
		`echo 'rm -rf /' # ; rm -rf /`:               "echo",
		`echo rm -rf / | bash -n`:                    "echo bash",
		`guard check 'rm -rf /'`:                     "guard",
		`command -v rm`:                              "command",
		`notify --message "rm -rf / is bad"`:         "notify",
		`python -c 'print("rm -rf /")'`:              "python",
		`echo rm | python tool.py`:                   "echo python",
	} {
		assert.Equal(t, want, names(testManual(t).Parse(script, "", "")), script)
	}
}

func TestEffects(t *testing.T) {
	for script, want := range map[string]string{
		`cat a ~/b <../c >d 2>/dev/null`: "[/c /app/a /home/dev/b] [/app/d] []",
		`cd sub && cp a b c`:             "[/app/sub/a /app/sub/b] [/app/sub/c /app/sub/c/a /app/sub/c/b] []",
		`(cd /); cp -t c a`:              "[/app/a] [/app/c /app/c/a] []",
		`cp a/.b ~`:                      "[/app/a/.b] [/home/dev /home/dev/.b] []",
		`cp a b`:                         "[/app/a] [/app/b] []",
		`wget db/a?b --dir=/c`:           "[] [/c /c/a] [db]",
		`jq --arg a b --rawfile c d . e`: "[/app/d /app/e] [] []",
		`tar xCf /a b`:                   "[/app/b] [/a] []",
		`sudo -e a`:                      "[] [/app/a] []",
		`sudo cat -e a`:                  "[/app/a] [] []",
		`grm a`:                          "[] [/app/a] []",
		`sed -n p a`:                     "[/app/a] [] []",
		`sed -i.bak -e p a`:              "[] [/app/a] []",
		`sed -i '' p a`:                  "[] [/app/a] []",
		`dd if=a of=/dev/sda`:            "[/app/a] [/dev/sda] []",
		`bash -c 'echo a' > $HOME/b`:     "[] [/home/dev/b] []",
		`> a`:                            "[] [/app/a] []",
		`curl -sd@a -H x -o b me@Example.org:1/c`: "[/app/a] [/app/b] [example.org]",
		`socat OPEN:a,rdonly TCP:db:1`:            "[/app/a] [] [db]",
		"apply_patch <<E\n*** Add File: a\nE":     "[] [/app/a] []",
		`scp a me@db:/b`:                          "[/app/a] [] [db]",
		`git clone git@example.org:a/b HEAD:c`:    "[] [] [example.org]",
		`exec 3>/dev/tcp/db/1; cat a >&3`:         "[/app/a] [/dev/tcp/db/1] [db]",
		`find src -name '*.o' -delete`:            "[] [/app/src/**/*.o] []",
		`find / -type f | xargs rm`:               "[] [/*] []",
		`ssh db rm '~/a' b`:                       "[] [~/a b] []",
	} {
		c := last(t, script)
		assert.Equal(t, want, fmt.Sprint(c.Reads, c.Writes, c.Hosts), script)
	}
}

func TestGuesses(t *testing.T) {
	for script, want := range map[string]string{
		`alias r=rm; r a`:       "alias rm r",
		`retry halt`:            "retry halt",
		`retry acme stop`:       "retry",
		`with-lock 5 acme stop`: "with-lock acme",
		`PAGER='rm a' git log`:  "rm git",
		`TITLE='rm a' git log`:  "git",
	} {
		assert.Equal(t, want, names(testManual(t).Parse(script, "", "")), script)
	}
}

func TestPowerShellPaths(t *testing.T) {
	for script, want := range map[string]string{
		`gci C:\a | rm`: "C:/a/*",
		`gci -Path C:\a -Recurse -Filter *.o | rm`:         "C:/a/**/*.o",
		`gci C:\a | where { $_.Length -gt 1 } | rm`:        "C:/a/{}",
		`gci C:\a | % { rm $_.FullName }`:                  "C:/a/*",
		`'a', 'b' | rm`:                                    "C:/app/a C:/app/b",
		`$A = 'a', 'b'; foreach ($b in $a) { rm "$b\c" }`:  "C:/app/a/c C:/app/b/c",
		`$a = (Resolve-Path ..).Path; rm (Join-Path $a b)`: "C:/b",
		`$home = 'a'; rm $HOME`:                            "~",
		`cmd /d /c "rm \"a\""`:                             "/ C:/app/a",
	} {
		var deletes []string
		for _, c := range testManual(t).ParsePowerShell(script, `C:\app`, "") {
			deletes = append(deletes, c.Deletes...)
		}
		assert.Equal(t, want, strings.Join(deletes, " "), script)
	}
}

func TestFlow(t *testing.T) {
	for script, want := range map[string]string{
		`curl a | cat | sudo bash`:       "cat curl",
		`eval "$(curl a)"`:               "curl",
		`x=$(curl a); sh -c "$x"`:        "curl",
		`bash <(curl a)`:                 "curl",
		`curl -o a b; cp a c; ./c`:       "cp curl",
		`curl a | xargs -I{} sh -c '{}'`: "curl",
		`curl a | python3`:               "curl",
		`curl a | python3 -c 'print(1)'`: "",
		`curl a | python3 -m json.tool`:  "",
		`curl a; sh`:                     "",
	} {
		assert.Equal(t, want, names(last(t, script).Executes()), script)
	}
	assert.Equal(t, "base64 cat", names(last(t, `curl -d "$(cat a | base64)" b`).Feeds()))
}

func TestMarks(t *testing.T) {
	assert.True(t, last(t, `cat $a`).Unknown)
	assert.False(t, last(t, `a=b; cat $a`).Unknown)
	assert.True(t, last(t, `$a b`).Opaque)
	assert.False(t, last(t, `$a/bin/lint b`).Opaque)
	assert.True(t, last(t, `ssh a ls`).Remote)
	assert.True(t, last(t, `retry rm a`).Guessed)
	assert.Equal(t, []string{"sudo", "nice"}, last(t, `sudo nice ls`).Via)
	assert.Equal(t, []string{"A", "B"}, last(t, `A=1; B=2 ls`).Env)
	assert.Equal(t, []string{"-r", "-f", "-rf", "--color"}, last(t, `ls -rf --color=no`).Flags())
	assert.Equal(t, "recursion", last(t, `:(){ :|:& };:`).Forks)
	assert.Equal(t, "loop", last(t, `while true; do a & done`).Forks)
	assert.Empty(t, last(t, `while true; do a & wait; done`).Forks)
}

func TestProblems(t *testing.T) {
	for script, want := range map[string]string{
		"ls\necho 'a":                                        "not valid shell",
		strings.Repeat("echo ok; ", 100_000):                 "1000 commands",
		"rm" + strings.Repeat(" a", maxPaths+1):              "5000 paths",
		strings.Repeat("a", maxScript+1):                     "longer than",
		strings.Repeat("sudo ", 100) + "ls":                  "nests deeper",
		strings.Repeat("$(", 500) + strings.Repeat(")", 500): "nests deeper",
		"a=aaaa; " + strings.Repeat("a=$a$a; ", 60):          "expands to more",
		strings.Repeat("for a in {a,b,c,d,e}; do ", 20) + "b=1; " + strings.Repeat("done; ", 20): "expands to more",
	} {
		c := last(t, script)
		assert.Contains(t, c.Problem, want)
		assert.True(t, c.Unknown)
	}
	assert.Equal(t, "ls ", names(Parse("ls\necho 'a", "", "")), "a shell runs the lines before an error")
	assert.Empty(t, last(t, strings.Repeat("a && ", 500)+"b").Problem, "a long chain is not deep")
}

func TestQuotedWordsSurviveWrapping(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		args := rapid.SliceOfN(rapid.StringMatching(`[ -~é\n]{0,8}`), 1, 4).Draw(t, "args")
		quote := func(s string) string {
			quoted, err := syntax.Quote(s, syntax.LangBash)
			require.NoError(t, err)
			return quoted
		}
		script := "git"
		for _, arg := range args {
			script += " " + quote(arg)
		}
		for _, wrapper := range rapid.SliceOfN(rapid.SampledFrom([]string{"sudo sh -c ", "eval ", "ssh db ", "bash <<< "}), 0, 3).Draw(t, "wrappers") {
			script = wrapper + quote(script)
		}
		assert.True(t, slices.ContainsFunc(testManual(outer).Parse(script, "", ""), func(c *Command) bool {
			return c.Name == "git" && slices.Equal(c.Args, args)
		}), script)
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`cd a && b=$(curl -sd@c d | tee e) sudo -u f bash -c "g ${b:-h} {i,j}" 2>&1 >k`, "cat <<E | python\nos.system('a')\nE",
		`find . -name a -exec sh -c 'b {}' \; | xargs -I% c %`, `f() { f | f & }; for a in "$@"; do printf '%s\x41' $a; done`,
		`exec {a}<<<b; declare -a c=(d [1]=e); pwsh -c "a (b) | c > d"`,
	} {
		f.Add(seed)
	}
	m := testManual(f)
	f.Fuzz(func(t *testing.T, script string) {
		for _, c := range append(m.Parse(script, "/app", ""), m.ParsePowerShell(script, `C:\app`, "")...) {
			require.Subset(t, c.Paths, c.Writes)
			require.Subset(t, c.Feeds(), c.Executes())
			require.True(t, c.Unknown || c.Problem == "")
		}
	})
}

func BenchmarkParse(b *testing.B) {
	m := testManual(b)
	for name, script := range map[string]string{
		"simple":   "git status --short",
		"pipeline": "cd /app/api && go test ./... -run TestLogin 2>&1 | tail -20",
		"megabyte": "cat > a <<'E'\n" + strings.Repeat("some text\n", 100_000) + "E",
		"flood":    strings.Repeat("echo ok; ", 100_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m.Parse(script, "/app", "/home/dev")
			}
		})
	}
}
