# dl_check_term ENTRY FALLBACK sets TERM to FALLBACK unless the host knows it. It
# looks for its terminfo entry, such as v/vt100, before it pays for a process.
dl_check_term() {
	for dl_dir in "$TERMINFO" "$HOME/.terminfo" /etc/terminfo /lib/terminfo /usr/share/terminfo; do
		[ -e "$dl_dir/$1" ] && return
	done
	infocmp -- "$TERM" >/dev/null 2>&1 || TERM=$2
}
