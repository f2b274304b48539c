# Types into a session in tmux.

# tmux_paste ID MARK KEY... pastes stdin, and presses the keys. The text ends with the mark, unless it was cut short.
tmux_paste() {
	any_root enter "$1" || exit
	text=$(cat)
	[ "${text%"$2"}" != "$text" ] || exit
	printf '%s' "${text%"$2"}" | run_tmux copy-mode -q \; load-buffer -b "$2" - \; paste-buffer -b "$2" -d -p -r || exit
	pasted_to=$1
	shift 2
	[ $# = 0 ] || sleep 0.3
	tmux_press "$pasted_to" "$@"
}

# tmux_press ID KEY... presses each key, which is the words that send-keys takes for it.
tmux_press() {
	any_root enter "$1" || exit
	shift
	while [ $# != 0 ]; do
		# shellcheck disable=SC2086 # its words
		run_tmux copy-mode -q \; send-keys $1 || exit
		shift
		# A program takes keys that it reads together for a paste, or for a sequence.
		[ $# = 0 ] || sleep 0.3
	done
}
