.PHONY: bench bench-hook bench-peers bench-log bench-commands

# With CORPUS=DIR, the sessions in DIR/coding give real calls and results to time.
# PARTS=REGEXP picks among the tables of bench/, whose -help names them.
BENCH = cd bench && go run . $(if $(CORPUS),-corpus "$(abspath $(CORPUS))/coding") -run

bench: build bench-peers ## Time bdsl beside cedar-go, cel-go, OPA and cc-safety-net
	cd bench && go build -o ../bin/opa github.com/open-policy-agent/opa
	$(BENCH) "$(PARTS)"
	go test ./cmd/bdsl -run '^$$' -bench 'SaveToLive|StartToReady' -benchtime 20x

bench-hook: build bench-peers ## Time only each host's hook, and the first verdict with no daemon; needs CORPUS
	$(BENCH) 'hook|start'

bench-peers: bench/peer/node_modules/.package-lock.json
	cd bench && CGO_ENABLED=0 go build -o ../bin/nothing ./nothing

bench/peer/node_modules/.package-lock.json: bench/peer/package-lock.json
	cd bench/peer && npm ci --ignore-scripts --no-audit --no-fund

# EVENTS=N is the length of the log.
bench-log: ## Time report, log and search on a million events, as shares of a full scan
	go test ./cmd/bdsl -run '^$$' -bench LongLog -benchtime 3x -timeout 1h -events $(or $(EVENTS),1000000)

bench-commands: ## Time each command and endpoint on a usual input, and on ten times that
	go test ./cmd/bdsl -run '^$$' -bench Commands -benchtime 3x -timeout 1h
