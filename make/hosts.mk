# The real hosts are installed under .tools/, with the Node.js that they need.
# Set HOSTS_NODE to a Node.js 26 of your own to do without micromamba.
HOSTS_NODE ?= .tools/node/bin/node
HOSTS      := .tools/hosts

.PHONY: test-hosts lint-js bench-facts bench-adapter

test-hosts: build $(HOSTS)/installed ## Drive the real hosts against a scripted model
	go test -tags hosts -count 1 -timeout 30m -v ./hosts/hosttest $(HOSTS_FLAGS) \
		-args -bdsl "$(CURDIR)/bin/bdsl" -node "$(abspath $(HOSTS_NODE))" -modules "$(CURDIR)/$(HOSTS)/node_modules"

.tools/node/bin/node:
	micromamba create --quiet --yes --prefix .tools/node --override-channels --channel conda-forge nodejs=26

$(HOSTS)/installed: hosts/hosttest/package.json | $(HOSTS_NODE)
	mkdir -p $(HOSTS)
	cp $< $(HOSTS)
	cd $(HOSTS) && PATH="$(abspath $(dir $(HOSTS_NODE))):$$PATH" npm install --ignore-scripts --no-package-lock --no-audit --no-fund
	touch $@

lint-js: node_modules/.package-lock.json ## Check the JavaScript with eslint and tsc
	npm run --silent lint

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

bench-adapter: build ## Time an event from a JavaScript adapter, with the daemon up
	home=$$(mktemp -d) && env -i HOME=$$home bin/bdsl install pi >/dev/null && \
		env -i HOME=$$home PATH="$$PATH" node hosts/testdata/converse.js $$home/.pi/agent/extensions/bdsl ls time SIGTERM && rm -rf $$home

bench-facts: build ## Time hooks that ask git, in a repository of 100,000 files
	go test ./hosts/hook -run '^$$' -bench Facts -benchtime 100x -args -bdsl "$(CURDIR)/bin/bdsl"
