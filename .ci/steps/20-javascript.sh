#!/usr/bin/env bash
# eslint and tsc --checkJs over all the JavaScript.
make lint-js
