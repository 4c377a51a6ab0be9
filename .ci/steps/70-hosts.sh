#!/usr/bin/env bash
# The real hosts, at their pinned versions. Node.js 26 comes from conda-forge, through micromamba.
make test-hosts
