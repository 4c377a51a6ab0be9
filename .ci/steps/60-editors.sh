#!/usr/bin/env bash
# The language server in a real Neovim, Helix's reading of its set-up, and the VS Code package.
set -euo pipefail

# Debian 12 has no Helix, and its Neovim predates semantic tokens.
editors=${XDG_CACHE_HOME:-$HOME/.cache}/bdsl-tools/editors
[[ -x $editors/bin/nvim ]] || micromamba create -q -y -p "$editors" --override-channels -c conda-forge nvim=0.12 helix

make build vsix
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
editor=(env -i HOME="$scratch" PATH="$PWD/bin:$editors/bin:/usr/bin:/bin")

"${editor[@]}" nvim --clean --headless --cmd 'set rtp+=editors/nvim' -l editors/nvim/test/session.lua

mkdir -p "$scratch/.config"
cp -R editors/helix "$scratch/.config"
health=$("${editor[@]}" hx --health bdsl)
grep "$PWD/bin/bdsl" <<<"$health"
