_bdsl() {
	local -a choices=(${(f)"$(bdsl completion zsh -- "${(@)words[2,CURRENT]}")"})
	choices=(${choices/$'\t'/:})
	_describe bdsl choices || _files
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _bdsl bdsl
