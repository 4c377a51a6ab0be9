#!/usr/bin/env bash
# Usage: bench.sh BINARY
# Times `bdsl hook claude-code` as a whole process, with the daemon up, against an empty Go program.
set -euo pipefail
bdsl=$(realpath "$1")
captured=$(realpath "$(dirname "$0")/../testdata/claude-code")
scratch=$(mktemp -d)
cd "$scratch"
export BDSL_POLICY=$scratch/policy BDSL_STATE=$scratch/state

echo 'package main; func main() {}' >empty.go
CGO_ENABLED=0 go build -o empty empty.go

"$bdsl" serve --listen 127.0.0.1:0 2>serve.log &
daemon=$!
trap 'kill $daemon; wait $daemon || true; rm -r "$scratch"' EXIT
until [[ -s state/address ]]; do kill -0 $daemon && sleep 0.1; done

# A long transcript, and a new id for each run, so that no verdict is a repeat.
for _ in $(seq 500); do cat "$captured/transcript-row.ask-headless.json"; done >transcript.jsonl
sed 's|"transcript_path":"[^"]*"|"transcript_path":"transcript.jsonl"|' "$captured/PreToolUse.Bash.json" >template.json
cat >prepare <<'SH'
sed "s/toolu_0001/toolu_$$/; s/echo hello/echo $$/" template.json >payload.json
SH

# Both go through a shell for the redirection. hyperfine measures the shell's own start and subtracts it.
hyperfine --warmup 50 --runs 1000 --prepare 'sh prepare' \
	--command-name 'empty Go program' 'exec ./empty <payload.json' \
	--command-name 'bdsl hook claude-code' "exec '$bdsl' hook claude-code <payload.json"
[[ ! -e state/outage ]]
