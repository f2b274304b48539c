#compdef aid dl
# Completion for aid and dl. In ~/.zshrc: eval "$(dl completion zsh)"

_dl() {
	local -a answer offers
	local program=${(Q)words[1]}
	answer=("${(@f)$(command ${program/#\~/$HOME} __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
	case $answer[1] in
	files)
		compset -P 1 '--*='
		_files
		;;
	dirs) _files -/ ;;
	words)
		shift answer
		if (($#answer > 1 && $#answer < 100)); then
			# _describe takes word:description. It is too slow for a long list.
			offers=("${(@)${(@)${(@)${(@)answer//\\/\\\\}//:/\\:}%$'\t'}/$'\t'/:}")
			_describe -V ${program:t} offers
		else
			offers=(${answer%$'\t'*})
			compadd -V ${program:t} -a offers
		fi
		;;
	esac
}

# If the profile has not run compinit by the first prompt, this does.
_dl_register() {
	precmd_functions=(${precmd_functions:#_dl_register})
	(($+functions[compdef])) || { autoload -Uz compinit && compinit -i; }
	compdef _dl aid dl
}

if [[ $funcstack[1] == _dl ]]; then
	_dl "$@" # loaded from fpath, on the first Tab
elif (($+functions[compdef])); then
	compdef _dl aid dl
else
	precmd_functions+=(_dl_register)
fi
