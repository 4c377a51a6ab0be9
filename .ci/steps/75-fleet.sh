#!/usr/bin/env bash
# Runs daemons against a real PostgreSQL, which the test starts, stops and removes by itself.
set -euo pipefail
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || .ci/need postgresql

servers=(/usr/lib/postgresql/*/bin)
PATH=${servers[-1]}:$PATH make test-fleet
