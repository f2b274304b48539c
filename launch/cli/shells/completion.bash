# Completion for aid and dl. In ~/.bashrc: eval "$(dl completion bash)"

# _dl_split sets words to the unquoted words of $1, expanding and running nothing.
# COMP_WORDS will not do: bash breaks it at : @ and =.
_dl_split() {
	local i char quote='' word='' open=''
	words=()
	for ((i = 0; i < ${#1}; i++)); do
		char=${1:i:1}
		if [[ $char == "\\" && $quote != "'" ]]; then
			i=$((i + 1))
			word+=${1:i:1} open=1
		elif [[ $char == "$quote" ]]; then
			quote=''
		elif [[ -z $quote && $char == [\"\'] ]]; then
			quote=$char open=1
		elif [[ -z $quote && $char == [[:space:]] ]]; then
			[[ -n $open ]] && words+=("$word")
			word='' open=''
		else
			word+=$char open=1
		fi
	done
	words+=("$word")
	quoted=$quote
}

# _dl_expand sets words to those of $1 from the program on, with aliases
# expanded. It fails if the program is not one of ours.
_dl_expand() {
	local seen=' '
	_dl_split "$1"
	while ((${#words[@]} > 1)); do
		if [[ ${words[0]} == *=* || ${words[0]} == command || ${words[0]} == env ]]; then
			words=("${words[@]:1}")
		elif ((BASH_VERSINFO[0] >= 4)) && [[ ${words[0]} && $seen != *" ${words[0]} "* && ${BASH_ALIASES[${words[0]}]-} ]]; then
			local tail=("${words[@]:1}") open=$quoted
			seen+="${words[0]} "
			_dl_split "${BASH_ALIASES[${words[0]}]} "
			words=("${words[@]:0:${#words[@]}-1}" "${tail[@]}") quoted=$open
		else
			break
		fi
	done
	[[ ${words[0]##*/} == aid || ${words[0]##*/} == dl ]]
}

# _dl_lines sets COMPREPLY to the lines of $1. read would take them a byte at a time.
_dl_lines() {
	local IFS=$'\n' globbing=+f
	[[ $- == *f* ]] && globbing=-f
	set -f
	COMPREPLY=($1)
	set "$globbing"
}

_dl_complete() {
	local words quoted answer
	COMPREPLY=()
	_dl_expand "${COMP_LINE:0:COMP_POINT}" || return 0
	answer=$(command "${words[0]/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
	_dl_lines "$answer"
	case ${COMPREPLY[0]-} in
	files) compopt -o default 2>/dev/null ;;
	dirs) compopt -o dirnames 2>/dev/null ;;
	esac
	COMPREPLY=("${COMPREPLY[@]:1}")
	((${#COMPREPLY[@]})) || return 0

	# Readline replaces only $2, the part of the word after its last break.
	local typed=${words[${#words[@]} - 1]} part=${2//\\/}
	local kept=${typed%"$part"}
	COMPREPLY=("${COMPREPLY[@]%$'\t'*}")
	COMPREPLY=("${COMPREPLY[@]#"$kept"}")
	if [[ -z $quoted ]]; then
		printf -v answer '%q\n' "${COMPREPLY[@]}"
		_dl_lines "$answer"
	fi
	return 0
}
# bash 3.2, which macOS has, lacks compopt and BASH_ALIASES. It completes files whenever there is no other answer.
if ((BASH_VERSINFO[0] >= 4)); then
	complete -F _dl_complete aid dl
else
	complete -o default -F _dl_complete aid dl
fi

# bash does not complete through aliases, so each one of ours is registered,
# before the next prompt and whenever the aliases have changed.
_dl_aliases() {
	local status=$? name words quoted ours=' aid dl ' more=1 all="${!BASH_ALIASES[*]} ${BASH_ALIASES[*]}"
	[[ $all == "${_dl_known-}" ]] && return $status
	_dl_known=$all
	while [[ $more ]]; do
		more=''
		for name in "${!BASH_ALIASES[@]}"; do
			[[ $ours != *" $name "* && ${BASH_ALIASES[$name]} != *[\|\;\&]* ]] || continue
			[[ ${BASH_ALIASES[$name]} == *aid* || ${BASH_ALIASES[$name]} == *dl* || $ours == *" ${BASH_ALIASES[$name]%% *} "* ]] || continue
			_dl_expand "$name " && complete -F _dl_complete -- "$name" && ours+="$name " more=1
		done
	done
	return $status
}
if ((BASH_VERSINFO[0] >= 4)) && [[ ${PROMPT_COMMAND[*]-} != *_dl_aliases* ]]; then
	# The test is for a child shell that inherits PROMPT_COMMAND, but not the function.
	PROMPT_COMMAND+=${PROMPT_COMMAND:+$'\n'}'${_dl_known+_dl_aliases}'
	_dl_known=''
fi
