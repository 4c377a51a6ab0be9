#!/usr/bin/env bash
# The Go tests under the race detector.
.ci/need gcc libc6-dev
make test-race
