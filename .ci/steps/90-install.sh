#!/usr/bin/env bash
# Installs bdsl as users do, from an archive and from a clone, and runs the main job with each.
set -euo pipefail
.ci/need curl zip

checkout=$PWD
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$scratch"' EXIT

expect() {
	local reply
	reply=$(cat)
	grep -Eq "\"action\": ?\"($1)\"" <<<"$reply" || { echo "want $1, got: $reply" >&2 && return 1; }
}

main_job() {
	local home state daemon
	home=$(mktemp -d -p "$scratch")
	state=$home/.local/state/bdsl
	local bdsl=(env -i -C "$home" HOME="$home" "$1")

	"${bdsl[@]}" version
	"${bdsl[@]}" decide --tool Bash --input '{"command":"ls -l"}' --json | expect proceed
	"${bdsl[@]}" decide --tool Bash --input '{"command":"rm -rf ~"}' --json | expect 'ask|block'

	"${bdsl[@]}" serve --listen 127.0.0.1:0 &
	daemon=$!
	for _ in {1..100}; do [[ -s $state/address ]] || sleep 0.1; done
	curl -fsS --noproxy '*' -H "Authorization: Bearer $(<"$state/token")" "http://$(<"$state/address")/v1/events" \
		-d '{"type":"call","session":"s","id":"1","tool":"Bash","input":{"command":"rm -rf ~"}}' | expect 'ask|block'
	kill "$daemon"
	wait "$daemon"
}

host=$(go env GOOS)-$(go env GOARCH)
make dist PLATFORMS="${host/-//} darwin/arm64 windows/amd64"
(cd dist && shasum -a 256 -c SHA256SUMS)
tar -xzf "dist/bdsl-$host.tar.gz" -C "$scratch"
main_job "$scratch/bdsl-$host/bdsl"

git clone -q "file://$checkout" "$scratch/clone"
make -C "$scratch/clone" install PREFIX="$scratch/prefix"
rm -rf "$scratch/clone"
main_job "$scratch/prefix/bin/bdsl"
