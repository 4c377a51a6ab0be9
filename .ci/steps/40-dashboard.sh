#!/usr/bin/env bash
# The dashboard, in a real browser.
.ci/need chromium
make test-dashboard
