# shellcheck shell=sh disable=SC2154 # store.sh comes first, and sets root
# The tmux holder's part of the script that keeps sessions. See store.sh.

unset TMUX TMUX_PANE
no_tmux=4 old_tmux=5 server=

# find_tmux prefers the one that started the session, as versions do not mix.
find_tmux() {
	tmux=
	{ IFS= read -r tmux <program; } 2>/dev/null
	[ -x "$tmux" ] || tmux=tmux
}

# ask_tmux ARG... prints the first line of the server's answer, or "frozen" if it
# takes over a second.
#
# A client hands its stdout to the server, and a frozen one never closes that. So
# this reads one line, and does not wait for the end of the output.
ask_tmux() {
	find_tmux
	{
		sleep 1 &
		timer=$!
		{
			trap 'kill -KILL $!' TERM
			LC_ALL=C "$tmux" -S socket "$@" </dev/null 2>&1 &
			wait $!
			kill -KILL $timer
		} &
		if wait $timer; then echo frozen && kill $!; else echo; fi
	} 2>/dev/null | {
		read -r answer
		printf '%s\n' "$answer"
	}
}

# tmux_clients prints how many are attached, and fails if the session is gone. A
# tmux that is missing or of another version proves nothing about the session.
tmux_clients() {
	answer=$(ask_tmux display -p '#{session_attached}')
	case $answer in
	[0-9]*) echo "$answer" ;;
	frozen) echo 0 ;;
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

# tmux_create ID NAME DIR COLUMNS ROWS. stdin holds the record, the identity and then
# the command's script, which goes through a FIFO so that no value is ever stored.
tmux_create() {
	tmux_check >/dev/null
	mask=$(umask)
	umask 077
	begin_session "$1" tmux_kill_server
	printf '%s' "$DL_TMUX_CONF" >tmux.conf && printf '%s' "$DL_PANE_SH" >pane.sh &&
		command -v tmux >program && mkfifo launch || exit
	# This takes the disk space for the command's result while there still is some.
	echo 255 >status.new && dd if=/dev/zero of=output.new bs=1024 count=256 2>/dev/null || exit
	unset DL_TMUX_CONF DL_PANE_SH
	term='screen-256color'
	infocmp tmux-256color >/dev/null 2>&1 && term='tmux-256color'
	echo "set -s default-terminal $term" >>tmux.conf
	link_agent
	record_checkout "$3"
	umask "$mask"
	# If this script is killed outright, the command never comes, and the server clears up by itself.
	tmux -u -S socket -f tmux.conf new-session -d -x "$4" -y "$5" sh pane.sh \; \
		run-shell -b -d 30 "[ ! -p ../$1/launch ] || { rm -rf ../$1; kill #{pid}; }" </dev/null >/dev/null || exit

	claim_name "$1" "$2"
	command_script >launch || exit
	keep_session
}

# tmux_show shows the session on this terminal, and detaches any other client.
tmux_show() {
	[ ! -e status ] || return 0
	case $TERM in '' | dumb) export TERM=xterm-256color ;; esac
	find_tmux
	# On stdout tmux says "[detached]" and the like; the screen goes through stdin.
	complaint=$("$tmux" -u -S socket attach-session -d 2>&1 >/dev/null)
	# tmux also complains if the command ends just as it connects, or if the server is
	# gone. dl reports both itself.
	[ -z "$complaint" ] || [ -e status ] || ! tmux_clients >/dev/null || printf '%s\n' "$complaint" >&2
}

# tmux_end ends the command and all that it has started, and the server. They get
# HUP, and KILL if they outlast the grace time of shlib's family.sh.
tmux_end() {
	pid=$(line pid) leader=$(line leader) server=$(line holder)
	# A server that answers, or a process that is plainly this session's, shows that those pids are not stale.
	if find_leader || has_session_id "$server" || [ "$(ask_tmux display -p here)" = here ]; then
		# The subshell keeps family.sh's variables, and its exit, from the caller.
		if [ -e status ] || ! (hang_up "$pid" "$leader"); then tmux_kill_server; fi
	elif [ ! -e status ]; then
		end_remains "$leader" "$pid"
	fi
}

# find_leader sets the pids that the pane of an earlier dl did not store. The leader
# is the command's parent, which works in this folder, and the server is the leader's.
find_leader() {
	[ -z "$leader" ] && parent_of "$pid" && same_file "/proc/$parent/cwd" . &&
		leader=$parent && parent_of "$leader" && server=$parent
}

# parent_of PID sets parent.
parent_of() {
	[ -n "$1" ] && describe "$1" 2>/dev/null && parent=${row#*:} && parent=${parent%%:*}
}

# tmux_kill_server fails if the server may still run. A frozen one is killed by the pid in server.
tmux_kill_server() {
	case $(ask_tmux kill-server) in
	'') ;;
	frozen) kill -KILL "$server" ;;
	*) return 1 ;;
	esac
}

# hang_up PID LEADER fails if it found no process to end, or if one is left.
hang_up() {
	[ -n "$1" ] || return
	spare_self # dl end may be run from inside the session
	family_of "$1" "$2" || return
	# The server's end hangs up on the command's own group, which must not get HUP twice.
	if tmux_kill_server; then signal_family HUP "$1"; else signal_family HUP; fi
	finish_family
}

# tmux_look also prints an agent's title and screen, from which dl reads its activity.
tmux_look() {
	list_clients
	case $answer:$record in [0-9]*'"agent":'*) ;; *) return 0 ;; esac
	find_tmux
	"$tmux" -u -S socket display -p 'title #{pane_title}' \; capture-pane -p 2>/dev/null </dev/null | sed '1!s/^/screen /'
}

# tmux_peek LINES
tmux_peek() {
	if [ -e status ]; then
		cat output
	else
		tmux_answered || return
		find_tmux
		"$tmux" -u -S socket capture-pane -p -e -J -S "-$1"
	fi
}

# tmux_send types nothing: dl reads the screen first, and then calls tmux_paste or tmux_press.
tmux_send() { [ -e status ] || tmux_answered; }

# tmux_answered succeeds if the server gave tmux_look an answer. A frozen one would hang a command.
tmux_answered() {
	case $answer in [0-9]*) ;; *) return 1 ;; esac
}

tmux_await() { exec sleep 0.5; }

# tmux_paste ID MARK pastes stdin, and presses Enter. The text ends with the mark, unless it was cut short.
tmux_paste() {
	any_root enter "$1" || exit
	find_tmux
	text=$(cat)
	[ "${text%"$2"}" != "$text" ] || exit
	printf '%s' "${text%"$2"}" | "$tmux" -S socket copy-mode -q \; load-buffer -b "$2" - \; paste-buffer -b "$2" -d -p -r || exit
	tmux_press "$1" '-H 0d'
}

# tmux_press ID KEY... presses each key, which is the words that send-keys takes for it.
tmux_press() {
	any_root enter "$1" || exit
	shift
	find_tmux
	for key; do
		# A program takes keys that it reads together for a paste, or for a sequence.
		sleep 0.3
		# shellcheck disable=SC2086 # its words
		"$tmux" -S socket copy-mode -q \; send-keys $key || exit
	done
}
