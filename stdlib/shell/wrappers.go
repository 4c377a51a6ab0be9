package shell

import "sync"

var builtin = sync.OnceValue(func() *Manual {
	m, err := NewManual(nil)
	if err != nil {
		panic(err)
	}
	return m
})

const shells = "sh|bash|zsh|dash|ash|ksh|mksh|fish|csh|tcsh"

// wrappers are the synopses of the programs that run other code. V is a value of no interest.
var wrappers = []string{
	// Shells.
	shells + " -o|-O|--rcfile|--init-file=V",
	shells + " -n|--version|--help !+n ARG...",
	shells + " -c SCRIPT",
	shells + " -s STDIN",
	shells + " SOURCE",
	"source|. SOURCE",
	"eval LINE",
	"trap SCRIPT",
	"runuser -u -u=V COMMAND",
	"su|runuser|sg|script -c|--command=SCRIPT -s|--shell=V TEXT...",
	"pwsh|powershell -c|-command=POWERSHELL -e|-ec|-enc|-encodedcommand=ENCODED -f|-file=PROGRAM" +
		" -ep|-executionpolicy|-windowstyle=V -nologo|-noprofile|-nop|-noexit|-noninteractive|-noni=NONE PROGRAM",
	"cmd /c|/k POWERSHELL",

	// Interpreters.
	"python|pypy|py -W|-X=V -c=CODE",
	"python|pypy|py -m COMMAND",
	"python|pypy|py|node|nodejs|ruby|perl|php|lua -V|--version|--help ARG...",
	"python|pypy|py PROGRAM",
	"node|nodejs|tsx|ts-node -e|-p|-pe|--eval|--print=CODE -r|--require|--import|--loader=V PROGRAM",
	"bun -e|-p|--eval|--print=CODE",
	"deno eval CODE",
	"deno run PROGRAM",
	"perl -e|-E=CODE -I|-M=V",
	"ruby -e=CODE -I|-r=V",
	"lua|luajit|osascript|rscript|julia -e=CODE -l=V",
	"php -r=CODE -d|-S|-t=V -f=PROGRAM",
	"perl|ruby|lua|luajit|osascript|rscript|julia|php|tclsh PROGRAM",

	// Wrappers on this machine.
	"sudo|doas|pkexec|run0 -u|-g|-p|-C|-h|-r|-t|-T|-U|--user|--group|--prompt=V -D|--chdir=DIR",
	"sudo -e|--edit WRITE...",
	"sudo -s|-i|--shell|--login LINE",
	"sudo|doas|pkexec|run0 COMMAND",
	"env -u|--unset|-P=V -C|--chdir=DIR -S|--split-string=LINE COMMAND",
	"command -v|-V TEXT...",
	"command|builtin|nohup|setsid|busybox|toybox|chronic|unbuffer|noglob|nocorrect|fakeroot|torsocks|proxychains COMMAND",
	"exec -a=V COMMAND",
	"time -f|--format=V -o|--output=WRITE COMMAND",
	"timeout|gtimeout -s|-k|--signal|--kill-after=V DURATION COMMAND",
	"nice|ionice -n|-c|--adjustment|--class=V COMMAND",
	"stdbuf -i|-o|-e=V COMMAND",
	"caffeinate -t|-w=V COMMAND",
	"taskset|chrt|gosu|su-exec|chroot V COMMAND",
	"flock -w|-E|--timeout=V -c|--command=SCRIPT PATH COMMAND",
	"strace|ltrace -e|-p|-s|-u|-E=V -o=WRITE COMMAND",
	"unshare|nsenter|systemd-run -t|-S|-G|--target|--unit=V COMMAND",
	"sshpass -p|-f=V COMMAND",
	"watch -n|--interval=V LINE",
	"xargs|gxargs -I|-J|-n|-P|-L|-s|-d|-E|--max-args|--max-procs|--delimiter=V -a|--arg-file=READ EACH",
	"parallel -j|-n|-N|-I|-S|--jobs=V EACH",
	"fd|fdfind -x|-X|--exec|--exec-batch=EACH -e|-t|-E|-d=V PATTERN PATH...",
	"npx|bunx|pnpx|uvx -p|--package|--from|--with=V -c|--call=SCRIPT COMMAND",
	"npm|pnpm|yarn|bun|bundle exec|dlx|x -p|--package|--filter=V COMMAND",
	"uv|poetry|pipenv|pipx|pdm|conda|mamba|micromamba run -n|-p|--name|--with|--python|--project|--group|--extra=V COMMAND",
	"direnv exec PATH COMMAND",
	"nix-shell --run|--command=SCRIPT",
	"git submodule foreach LINE",
	"git bisect run COMMAND",
	"git rebase -x|--exec=HELPER TEXT...",
	"tmux new|new-session|new-window|split-window -s|-n|-t|-c|-x|-y=V LINE",
	"tmux send|send-keys -t=V HELPER",

	// Wrappers that run the command elsewhere.
	"ssh|mosh -b|-c|-D|-E|-e|-F|-I|-i|-J|-L|-l|-m|-O|-p|-Q|-R|-S|-W|-w=V -o=SETTING HOST LINE",
	containers + " -H|--host|--context=V",
	containers + " exec|run " + containerOptions,
	containers + " container|compose exec|run -f|--file=V " + containerOptions,
	"docker-compose|podman-compose exec|run -f|--file=V " + containerOptions,
	"kubectl|oc|k exec|rsh -n|-c|--namespace|--container|--context|--kubeconfig=V TARGET COMMAND",
	"lxc|incus|multipass exec TARGET COMMAND",
	"wsl -d|-u|--distribution|--user=TARGET COMMAND",
	"vagrant|gcloud|fly|flyctl ... ssh -c|-C|--command=SCRIPT TARGET",
	"adb shell -s=TARGET LINE",
}

const (
	containers       = "docker|podman|nerdctl"
	containerOptions = "-e|-u|-w|-v|-p|-l|-m|-h|--env|--env-file|--user|--workdir|--volume|--publish|--label|--memory|--name" +
		"|--network|--net|--mount|--platform|--entrypoint|--add-host|--cpus|--gpus|--restart|--cap-add|--pid=V TARGET COMMAND"
)
