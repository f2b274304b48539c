# shellcheck shell=sh disable=SC2154 # store.sh comes first, and sets root
# The tmux holder's part of the script that keeps sessions. See store.sh.

unset TMUX TMUX_PANE
no_tmux=4 old_tmux=5

# find_tmux prefers the one that started the session, as versions do not mix.
find_tmux() {
	tmux=
	{ IFS= read -r tmux <program; } 2>/dev/null
	[ -x "$tmux" ] || tmux=tmux
}

# tmux_clients prints how many are attached, and fails if the session is gone. A
# tmux that is missing or of another version proves nothing about the session.
tmux_clients() {
	find_tmux
	answer=$(LC_ALL=C "$tmux" -S socket display -p '#{session_attached}' 2>&1)
	case $answer in
	[0-9]*) echo "$answer" ;;
	'no server running'* | 'error connecting'*) return 1 ;;
	*) kill -0 "$(line pid)" 2>/dev/null && echo 0 ;;
	esac
}

# tmux_check prints where tmux is, and exits unless it is there and new enough.
tmux_check() {
	case $(tmux -V 2>/dev/null) in
	'') exit $no_tmux ;;
	'tmux '[012].* | 'tmux 3.'[01] | 'tmux 3.'[01][a-z]) exit $old_tmux ;;
	esac
	command -v tmux
}

# tmux_create ID NAME COLUMNS ROWS. stdin holds the record, the identity and then
# the command's script, which goes through a FIFO so that no value is ever stored.
tmux_create() {
	tmux_check >/dev/null
	mask=$(umask)
	umask 077
	id=$1
	mkdir -p "$root/$id" && cd "$root/$id" || exit
	trap 'tmux -S socket kill-server 2>/dev/null; rm -rf "${root:?}/$id"' EXIT
	receive_record &&
		printf '%s' "$DL_TMUX_CONF" >tmux.conf && printf '%s' "$DL_PANE_SH" >pane.sh &&
		command -v tmux >program && mkfifo launch || exit
	unset DL_TMUX_CONF DL_PANE_SH
	term='screen-256color'
	infocmp tmux-256color >/dev/null 2>&1 && term='tmux-256color'
	echo "set -s default-terminal $term" >>tmux.conf
	link_agent
	umask "$mask"
	tmux -u -S socket -f tmux.conf new-session -d -x "$3" -y "$4" sh pane.sh </dev/null >/dev/null || exit

	claim_name "$id" "$2"
	trap - EXIT
	cat >launch
}

# tmux_show shows the session on this terminal, and detaches any other client.
tmux_show() {
	[ ! -e status ] || return 0
	case $TERM in '' | dumb) export TERM=xterm-256color ;; esac
	find_tmux
	# On stdout tmux says "[detached]" and the like; the screen goes through stdin.
	complaint=$("$tmux" -u -S socket attach-session -d 2>&1 >/dev/null)
	# tmux also complains if the command ends just as it connects, which is no fault.
	[ -z "$complaint" ] || [ -e status ] || printf '%s\n' "$complaint" >&2
}

# tmux_end ends the command and all that it has started, and the server. They get
# HUP, and KILL if they outlast the grace time of shlib's family.sh.
tmux_end() {
	if [ -e status ] || ! tmux_clients >/dev/null; then return 0; fi
	find_tmux
	pid=$(line pid)
	# The subshell keeps family.sh's variables, and its exit, from the caller.
	if [ -z "$pid" ] || ! (hang_up "$pid"); then
		"$tmux" -S socket kill-server
	fi
}

# hang_up PID fails if it found no process to end, or if one is left.
hang_up() {
	spare_self # dl end may be run from inside the session
	family_of "$1" || return
	# The server's end hangs up on the command's own group, which must not get HUP twice.
	if "$tmux" -S socket kill-server; then signal_family HUP "$1"; else signal_family HUP; fi
	finish_family
}
