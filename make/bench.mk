.PHONY: bench

# With CORPUS=DIR, the sessions in DIR/coding give real calls and results to time.
# PARTS=REGEXP picks among the tables of bench/, whose -help names them.
bench: build bench-hook ## Time bdsl beside cedar-go, cel-go and OPA
	cd bench && go build -o ../bin/opa github.com/open-policy-agent/opa
	cd bench && go run . $(if $(CORPUS),-corpus "$(abspath $(CORPUS))/coding") -run "$(PARTS)"
	go test ./cmd/bdsl -run '^$$' -bench 'SaveToLive|StartToReady' -benchtime 20x
