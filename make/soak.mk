.PHONY: soak bench-daemon test-fleet

soak: ## Run the daemon's long tests: kills, reloads and a million events
	go test ./cmd/bdsl -count=1 -v -timeout 1h -run 'TestSoak(Kills|Volume)' -soak
	go test ./cmd/bdsl -count=1 -v -timeout 1h -run 'TestSoakReloads' -race -soak

bench-daemon: ## Time the daemon's requests, reloads and start
	go test ./cmd/bdsl -run '^$$' -bench 'Serve$$' -benchtime 100000x
	go test ./cmd/bdsl -run '^$$' -bench 'SaveToLive|StartToReady' -benchtime 30x

test-fleet: ## Test a fleet against a scratch PostgreSQL; needs initdb and postgres on PATH
	go test ./cmd/bdsl -count=1 -tags postgres -run TestFleet
