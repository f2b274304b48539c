# shellcheck shell=sh disable=SC2154 # store.sh comes first, and sets root and the codes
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
	term=screen-256color
	infocmp tmux-256color >/dev/null 2>&1 && term=tmux-256color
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
	case $TERM in '' | dumb) export TERM=xterm-256color ;; esac
	find_tmux
	# On stdout tmux says "[detached]" and the like; the screen goes through stdin.
	"$tmux" -u -S socket attach-session -d >/dev/null
}

# processes prints "PID PARENT GROUP" for each process. A container may lack ps.
processes() {
	if [ -r /proc/self/stat ]; then
		cat /proc/[0-9]*/stat 2>/dev/null | sed -n 's/^\([0-9]*\) (.*) . \([0-9]* [0-9]*\) .*/\1 \2/p'
	else
		ps -A -o pid= -o ppid= -o pgid=
	fi
}

# with_descendants GROUP... prints those process groups, and each group that a
# descendant of their members is in. Agents give every tool a group of its own.
with_descendants() {
	table=$(processes)
	found=" $* " members=' ' before=
	until [ "$members" = "$before" ]; do
		before=$members
		while read -r process parent group; do
			case $members in *" $process "*) continue ;; esac
			case $found in
			*" $group "*) ;;
			*)
				case $members in *" $parent "*) ;; *) continue ;; esac
				[ "$group" -gt 1 ] || continue # to kill, 0 and 1 are not one group
				found="$found$group "
				;;
			esac
			members="$members$process "
		done <<-EOF
			$table
		EOF
	done
	echo $found
}

# signal_groups NAME GROUP... succeeds if any of the groups was still there.
signal_groups() {
	signal=$1 reached=false
	shift
	for group; do
		kill "-$signal" "-$group" 2>/dev/null && reached=true
	done
	$reached
}

# hang_up PID ends the command and all that it has started: with HUP, and with
# KILL for what is left after two seconds.
hang_up() {
	# The descendants come first, since a child forgets a parent that has ended.
	groups=$(with_descendants "$1")
	"$tmux" -S socket kill-server || signal_groups HUP "$1"
	signal_groups HUP ${groups#"$1"}
	tries=0
	while signal_groups 0 $groups; do
		[ $((tries += 1)) -le 40 ] || { signal_groups KILL $(with_descendants $groups); break; }
		sleep 0.05
	done
}

# tmux_end ends the command, all that it has started, and the server.
tmux_end() {
	find_tmux
	pid=$(line pid)
	if [ -n "$pid" ]; then hang_up "$pid"; else "$tmux" -S socket kill-server; fi
}
