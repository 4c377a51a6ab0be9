_bdsl() {
	local word help
	COMPREPLY=()
	while IFS=$'\t' read -r word help; do
		COMPREPLY+=("$word")
	done < <(bdsl completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _bdsl bdsl
