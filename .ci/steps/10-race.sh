#!/usr/bin/env bash
# The tests of concurrent code, under the race detector.
.ci/need gcc libc6-dev
make test-race
