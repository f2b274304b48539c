# The tmux holder's part of the script that keeps sessions. See store.sh.

unset TMUX TMUX_PANE
server=

# find_tmux prefers the one that started the session, as versions do not mix.
find_tmux() {
	tmux=
	{ IFS= read -r tmux <program; } 2>/dev/null
	[ -x "$tmux" ] || tmux=tmux
}

run_tmux() { find_tmux && "$tmux" -S socket "$@"; }

# ask_tmux ARG... prints the first line of the server's answer, or "frozen" if it
# takes over a second, or the server takes no more connections.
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
		case $answer in 'no server running'*) ! holder_is_frozen || answer=frozen ;; esac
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

# tmux_show shows the session on this terminal, and detaches any other client.
tmux_show() {
	[ ! -e status ] || return 0
	case $TERM in '' | dumb) export TERM=xterm-256color ;; esac
	# On stdout tmux says "[detached]" and the like; the screen goes through stdin.
	# Without -N, a refused connection would have a new server take the socket of a frozen one.
	complaint=$(run_tmux -N -u attach-session -d 2>&1 >/dev/null)
	# tmux also complains if the command ends just as it connects, or if the server is
	# gone. dl reports both itself.
	[ -n "$complaint" ] && [ ! -e status ] && tmux_clients >/dev/null || return 0
	[ "$answer" != frozen ] || complaint='tmux does not answer'
	printf '%s\n' "$complaint" >&2
}

# tmux_kill_server fails if the server may still run. A frozen one is killed by the pid in server.
tmux_kill_server() {
	case $(ask_tmux kill-server) in
	'') ;;
	frozen) kill -KILL "$server" ;;
	*) return 1 ;;
	esac
}

# tmux_look also prints the title and the screen, from which dl reads an agent's activity.
tmux_look() {
	say_attached
	tmux_answered || return 0
	run_tmux -u display -p 'title #{pane_title}' \; capture-pane -p 2>/dev/null </dev/null | LC_ALL=C sed '1!s/^/screen /'
}

# tmux_peek LINES. tmux counts rows, so this takes them all. It prints a screenful
# of lines too many, since the last may be blank.
tmux_peek() {
	if [ -e status ]; then
		cat output
		return
	fi
	if [ "$1" = 0 ]; then from=0; else from=-; fi
	tmux_answered && rows=$(run_tmux display -p '#{pane_height} #{history_size}') && lines=$(run_tmux -u capture-pane -p -e -J -S $from) || return
	# This is wire.Dropped. A full history loses a tenth of its 20,000 rows at a time.
	[ "$1" = 0 ] || [ "${rows#* }" -lt 18000 ] || printf '\033_dl-dropped\033\134'
	printf '%s\n' "$lines" | tail -n $(($1 + ${rows% *}))
}

# tmux_send types nothing: dl reads the screen first, and then calls tmux_paste or tmux_press.
tmux_send() { [ -e status ] || tmux_answered; }

# tmux_answered succeeds if the server gave tmux_look an answer. A frozen one would hang a command.
tmux_answered() { [ "${answer#[0-9]}" != "$answer" ]; }

tmux_turn() { :; }

tmux_await() { exec sleep 0.5; }
