# Keeps the persistent sessions of one account. $1 is the function to run.
#
# A session is a folder named by its id, and a link "name.NAME" to that folder.
# Each function works inside the folder, which keeps the socket's path short.

machine=
# Machines that share a home directory do not share their processes. A container
# may gain its id later, and must not lose its sessions by that.
root=${XDG_STATE_HOME:-$HOME/.local/state}/dl/sessions
[ -d "$root/host" ] || { read -r machine </etc/machine-id; } 2>/dev/null
machine=${machine%"${machine#??????}"}
root=${DL_ROOT:-$root/${machine:-host}}
unset TMUX TMUX_PANE DL_ROOT

exists=3 no_tmux=4 old_tmux=5

line() {
	text=
	[ ! -e "$1" ] || IFS= read -r text <"$1"
	printf '%s\n' "$text"
}

# find_tmux prefers the one that started the session, as versions do not mix.
find_tmux() {
	tmux=
	{ IFS= read -r tmux <program; } 2>/dev/null
	[ -x "$tmux" ] || tmux=tmux
}

# clients prints how many are attached, or "gone". A tmux that is missing or of
# another version proves nothing about the session.
clients() {
	find_tmux
	answer=$(LC_ALL=C "$tmux" -S socket display -p '#{session_attached}' 2>&1)
	case $answer in
	[0-9]*) echo "$answer" ;;
	'no server running'* | 'error connecting'*) echo gone ;;
	*) if kill -0 "$(line pid)" 2>/dev/null; then echo 0; else echo gone; fi ;;
	esac
}

# list prints the root, and then six lines a session.
list() {
	printf '%s\n' "$root"
	for link in "$root"/name.*; do
		cd "$link" 2>/dev/null || continue
		printf '%s\n' "${link##*/name.}"
		clients
		for file in record identity owner status; do line $file; done
	done
}

# create ID NAME COLUMNS ROWS. stdin holds the record, the identity and then the
# command's script, which goes through a FIFO so that no value is ever stored.
create() {
	case $(tmux -V 2>/dev/null) in
	'') exit $no_tmux ;;
	'tmux '[012].* | 'tmux 3.'[01] | 'tmux 3.'[01][a-z]) exit $old_tmux ;;
	esac
	mask=$(umask)
	umask 077
	mkdir -p "$root/$1" && cd "$root/$1" || exit
	trap 'tmux -S socket kill-server 2>/dev/null; rm -rf "$root/$id"' EXIT
	id=$1
	IFS= read -r text && printf '%s\n' "$text" >record &&
		IFS= read -r text && printf '%s' "$text" >identity &&
		printf '%s' "$DL_TMUX_CONF" >tmux.conf && printf '%s' "$DL_PANE_SH" >pane.sh &&
		command -v tmux >program && mkfifo launch || exit
	unset DL_TMUX_CONF DL_PANE_SH
	term=screen-256color
	infocmp tmux-256color >/dev/null 2>&1 && term=tmux-256color
	echo "set -s default-terminal $term" >>tmux.conf

	# Each attach points the link at its own connection's ssh-agent.
	if [ -n "$SSH_AUTH_SOCK" ] && [ ${#PWD} -lt 98 ]; then
		ln -s "$SSH_AUTH_SOCK" agent
		SSH_AUTH_SOCK=$PWD/agent
	fi
	umask "$mask"
	tmux -u -S socket -f tmux.conf new-session -d -x "$3" -y "$4" sh pane.sh </dev/null >/dev/null || exit

	# Of two launches at once, one makes the link, and only its command starts.
	[ ! -L "../name.$2" ] || [ -d "../name.$2" ] || rm -f "../name.$2"
	ln -sn "$1" "../name.$2" || { [ -d "../name.$2" ] && exit $exists; exit 1; }
	trap - EXIT
	cat >launch
}

# attach ID OWNER [LAST]. With LAST this is a return after a drop, which yields
# to anyone who has attached since LAST did.
attach() {
	cd "$root/$1" 2>/dev/null && [ ! -e status ] || return 0
	if [ $# -gt 2 ]; then
		case $(line owner) in "$2" | "$3") ;; *) return 0 ;; esac
	fi
	umask 077
	echo "$2" >"owner.$2" && mv "owner.$2" owner
	[ -s identity ] || printf '%s' "$DL_IDENTITY" >identity
	[ -z "$SSH_AUTH_SOCK" ] || [ "$SSH_AUTH_SOCK" = "$PWD/agent" ] || ln -sfn "$SSH_AUTH_SOCK" agent
	case $TERM in '' | dumb) export TERM=xterm-256color ;; esac
	find_tmux
	# On stdout tmux says "[detached]" and the like; the screen goes through stdin.
	exec "$tmux" -u -S socket attach-session -d >/dev/null
}

# output ID
output() {
	cat "$root/$1/output" 2>/dev/null || :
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

# remove ID NAME ends the command if it runs, and deletes the session.
remove() {
	cd "$root/$1" 2>/dev/null || return 0
	[ "$(readlink "../name.$2")" != "$1" ] || rm -f "../name.$2"
	pid=$(line pid)
	if [ ! -e status ] && [ "$(clients)" != gone ]; then
		find_tmux
		if [ -n "$pid" ]; then hang_up "$pid"; else "$tmux" -S socket kill-server; fi
	fi
	cd .. && rm -rf "./$1"
}

"$@"
