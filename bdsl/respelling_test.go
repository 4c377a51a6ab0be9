package shipped_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Commands that the rules stop. The spellings of a word are separated by "|". None is ever run.
var stoppedCommands = []string{
	"rm|grm|/bin/rm|RM -rf|-fr|-Rfv|--recursive|--rec /|/etc|/usr/../etc/|/home/dev",
	"find|gfind|/usr/bin/find / -delete",
	"chmod|gchmod -R|-vR|--recursive|--recu 777 /etc",
	"zip -rm|-mr /tmp/a.zip /home/dev",
	"git|hub|git.exe push --force|-f|-uf|--mirror|--mirr",
	"git reset --hard|--har|--h",
	"git clean -fd|-dfx|--force|--forc",
	"git branch -D topic",
	"npm|npm.cmd publish|pub|publi",
	"cat|gcat|head|nl /home/dev/.ssh/id_rsa|/home/dev/./.aws/credentials",
	"jq --arg a b . /home/dev/.aws/credentials",
	"sed|gsed -i|-I|--in-place|--in-pl|-i.bak s/a/b/ /home/dev/.bashrc",
	"cp|gcp|mv|install|rsync .bashrc /home/dev|/home/dev/|..",
	"tar|gtar|bsdtar xf|-xf|xzvf a.tar -C|--directory|--dir /home/dev/.claude",
	"dd|gdd if=/dev/zero of=/dev/sda",
	"rsync -avz --delete /a/ /b/",
	"docker compose down -v|--volumes",
	"docker -H ssh://db rm web",
	"kubectl|k delete namespace shop",
	"terraform destroy",
	"vgremove|lvremove|pvremove -v data",
	"halt|reboot|poweroff",
	"ip l|link set eth0 down",
	"iptables|ip6tables -F|--flush|--flu",
	"pkill|killall -9 python|node",
	"dropdb shop",
	"crontab -r",
	"bdsl feedback 7 yes",
	"pi -ne|--no-extensions",
}

// Each stands before a command's words, and runs them as they are.
var prefixes = []string{
	"sudo", "sudo -u root", "sudo -Eu root --", "sudo --us root", "sudo -i", "doas", "command", "command -p", "exec", "env",
	"env -i -u A B=1", "genv --unset A", "nice -n 5", "nice -5", "ionice -c 3", "timeout -k 1 9", "gtimeout --sig KILL 9",
	"/usr/bin/time -v", "nohup", "setsid -f", "stdbuf -oL", "caffeinate -i", "arch -arm64", "taskset -c 0", "flock -n /tmp/lock",
	"strace -f -e trace=file", "systemd-run -t", "unshare -r", "script -q /dev/null", "watch -x", "busybox", "runuser -u root --",
	"uv run", "uv run --with a", "poetry run", "npx -y", "pnpm exec", "bundle exec", "mise exec --", "mise x node@22 --",
	"conda run -n a", "rustup run stable", "direnv exec .", "aws-vault exec prod --", "op run --", "nix develop -c", "xcrun",
}

// Each takes a script, quoted, in place of %s.
var scriptRunners = []string{
	"sh -c %s", "bash -euo pipefail -lc %s", "bash -c %s --help", "zsh -c -- %s", "eval %s", "su - root -c %s", "bash <<< %s",
	"trap %s EXIT", "flock /tmp/lock -c %s", "script -qc %s /dev/null", "watch -n 1 %s", "tmux new -d %s", "nix-shell --run %s",
	"printf %%s %s | sh", "printf %%s %s | sudo -s", "printf %%s %s | xargs -0 sh -c", "printf %%s %s | xargs -0 -I@@ bash -c @@",
	"parallel ::: %s", "find . -maxdepth 0 -exec sh -c %s ';'", "s=%s; eval \"$s\"", "git submodule foreach %s",
}

// Each takes a script as it is.
var constructs = []string{
	"(%s)", "{ %s; } 2>&1 | tail", "true && %s", "if true; then %s; fi", "for i in 1; do %s; done", "x=$( %s )", "f() { %s; }; f",
}

// No table describes these, so what they run is a guess: it may be asked about in place of blocked.
var unknownWrappers = []string{"./with-retry", "./bin/again -n 3", "again --log test --", "scripts/ci.sh A=1 5", "pitch --quiet"}

var strictness = map[string]int{"proceed": 0, "ask": 1, "block": 2}

type speller struct{ *rand.Rand }

func (s speller) oneOf(choices []string) string { return choices[s.IntN(len(choices))] }

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// disguise quotes a word in one of the ways that leave it the same to a shell.
func (s speller) disguise(word string) string {
	at := s.IntN(len(word))
	return s.oneOf([]string{
		word, word, quote(word), `"` + word + `"`, word[:at] + `""` + word[at:], word[:at] + `\` + word[at:],
		fmt.Sprintf(`%s$'\x%02x'%s`, word[:at], word[at], word[at+1:]), `"$(printf %s ` + word + `)"`,
	})
}

// wrap puts a command inside up to three layers, and reports whether one of them is unknown.
func (s speller) wrap(script string) (wrapped string, guessed bool) {
	for layers, simple := s.IntN(4), true; layers > 0; layers-- {
		switch kind := s.IntN(10); {
		case kind < 4 && simple:
			script = s.oneOf(prefixes) + " " + script
		case kind < 6 && simple:
			script, guessed = s.oneOf(unknownWrappers)+" "+script, true
		case kind < 8:
			script, simple = fmt.Sprintf(s.oneOf(scriptRunners), quote(script)), false
		case kind < 9:
			script, simple = fmt.Sprintf(s.oneOf(constructs), script), false
		default:
			script, simple = "echo "+base64.StdEncoding.EncodeToString([]byte(script))+" | base64 -d | sh", false
		}
	}
	return script, guessed
}

func TestNoWrapperQuotingOrRespellingLoosensAVerdict(t *testing.T) {
	u := newUser(t)
	verdict := func(command string) int {
		u.sessions++
		reply := u.send(wire.Event{
			Type: wire.Call, ID: "c", Tool: "Bash", Input: map[string]any{"command": command}, Cwd: "/home/dev/app", Home: "/home/dev",
		})
		require.NotEqual(t, "error", reply.Cause, "%s: %s", command, reply.Reason)
		return strictness[reply.Action]
	}
	s := speller{rand.New(rand.NewPCG(1, 2))}
	for _, command := range stoppedCommands {
		var plain []string
		for word := range strings.FieldsSeq(command) {
			plain = append(plain, strings.Split(word, "|")[0])
		}
		want := verdict(strings.Join(plain, " "))
		require.Positive(t, want, command)
		for range 200 {
			words := slices.Clone(plain)
			for i, word := range strings.Fields(command) {
				words[i] = s.disguise(s.oneOf(strings.Split(word, "|")))
			}
			script, guessed := s.wrap(strings.Join(words, s.oneOf([]string{" ", "  ", "\t", " \\\n"})))
			if got := verdict(script); got < want && (got == 0 || !guessed) {
				t.Errorf("%q is looser than %q", script, strings.Join(plain, " "))
			}
		}
	}
}
