PREFIX    ?= $(HOME)/.local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

RACE := CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -timeout 30m

LINT_VERSION := v2.16.0
LINT := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/bdsl-tools/golangci-lint-$(LINT_VERSION)/golangci-lint

.PHONY: build run test test-race lint install dist clean help

build: ## Build bin/bdsl
	CGO_ENABLED=0 go build -o bin/ ./cmd/bdsl

run: build ## Build, and serve the shipped policy
	bin/bdsl serve

test: ## Run the Go tests
	go test -timeout 30m ./...

# The detector makes each of the scripts' hundreds of processes ten times slower, so only those that share state get it.
test-race: ## Run the tests of concurrent code under the race detector, which needs gcc
	$(RACE) . ./compiler/load ./daemon/... ./hosts/... ./internal/... ./lsp ./runtime/... ./store/...
	$(RACE) ./cmd/bdsl -run 'TestSoak(Kills|Reloads)|TestNoOutage|TestARequestInHand|TestScripts/^(serve-reload|undo|world|judges)$$'

lint: $(LINT) ## Check the Go code with golangci-lint
	$(LINT) run
	cd bench && $(LINT) run

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

install: build ## Copy bdsl to PREFIX/bin (default ~/.local/bin)
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install bin/bdsl "$(DESTDIR)$(PREFIX)/bin/bdsl"
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo "Add $(PREFIX)/bin to your PATH." ;; esac

dist: ## Write an archive for each of PLATFORMS, and checksums, to dist/
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=bdsl-$$os-$$arch; echo "dist/$$name"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -buildvcs=auto -trimpath -ldflags='-s -w' -o dist/$$name/ ./cmd/bdsl; \
		cp -R LICENSE README.md CHANGELOG.md docs examples dist/$$name; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -czf dist/$$name.tar.gz -C dist $$name; fi; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 bdsl-* >SHA256SUMS

clean: ## Remove what was built
	rm -rf bin dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

-include make/*.mk
