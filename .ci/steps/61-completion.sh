#!/usr/bin/env bash
# Completes command lines in real shells.
set -euo pipefail
.ci/need zsh fish
make build
HOME=$(mktemp -d) PATH=$PWD/bin:$PATH
trap 'rm -rf "$HOME"' EXIT

same() { [[ $2 == "$3" ]] || { echo "$1 completed to '$2', want '$3'" >&2 && exit 1; }; }

in_bash() {
	source <(bdsl completion bash)
	COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
	_bdsl
	echo "${COMPREPLY[*]}"
}
same bash "$(in_bash bdsl version --j)" --json

in_fish() { fish -c 'bdsl completion fish | source; complete -C $argv[1]' "$1" | cut -f1; }
same fish "$(in_fish 'bdsl version --j')" --json
same fish "$(in_fish 'bdsl fmt LIC')" LICENSE

# zsh completes only on a terminal, so the line is typed into one and then echoed.
in_zsh() {
	timeout 60 zsh -fs "$1" <<-'ZSH'
		zmodload zsh/zpty
		zpty shell zsh -fi
		zpty -w shell 'bindkey -e; source <(bdsl completion zsh); echo rea""dy'
		zpty -r shell output '*ready*'
		zpty -w shell "$1"$'\t\x05\' end\'\x01echo go""t '
		zpty -r shell output '*got bdsl* end*'
		print -r -- ${=${${output##*got }%% end*}}
	ZSH
}
same zsh "$(in_zsh 'bdsl version --j')" 'bdsl version --json'
same zsh "$(in_zsh 'bdsl fmt LIC')" 'bdsl fmt LICENSE'
echo "completion works in bash, fish and zsh"
