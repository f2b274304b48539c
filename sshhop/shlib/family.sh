# Ends a command's family: the command and the processes that it started, also
# those in other process groups and sessions. Call family_of, then signal_family,
# then finish_family. The functions follow process.sh and snapshot.sh, set global variables, and unset IFS.
#
# On Linux only the pauses start a process, so that the signal goes out even on
# a host that is short of them.

# Waits are counted in ticks of 50 ms: for a signal to work, and for KILL to.
grace_ticks=40 kill_ticks=10

# A caller may set these. With groups_only, processes that have left the command's
# group are spared. The members of spared_group always are.
groups_only='' spared_group=''

# list_processes sets table to a row for each process of the host. It exits if
# the host has no way to list them.
list_processes() {
	table=
	if [ -r /proc/self/stat ]; then
		for entry in /proc/[0-9]*; do
			describe "${entry##*/}" && table="$table $row"
		done
		return 0 # the last one may have ended meanwhile
	fi
	table=$(snapshot | LC_ALL=C cut -d ' ' -f 1)
	[ -n "$table" ] || exit 1
}

# still_running LINES prints the ids and groups of the processes of an earlier snapshot
# that still run. Their start times tell them from strangers that have reused an id.
still_running() {
	[ -z "$1" ] || { printf '%s\n' "$1" now && snapshot; } | LC_ALL=C awk '
		$0 == "now" { now = 1 }
		split($1, id, ":") == 4 { if (!now) was[id[1], $2] = 1; else if ((id[1], $2) in was) printf "%s %s ", id[1], id[3] }'
}

is_known() {
	case $known in (*" $1 "*) return 0 ;; esac
	return 1
}

# find_family sets alive to the pids of the command's processes, and targets to
# the arguments with which kill reaches each of them once. A process belongs if
# its parent, its group's leader or its session's leader does. Pids stay known
# after their end, since that is what identifies an orphan.
find_family() {
	list_processes
	before='' home_group=''
	for row in $table; do
		case $row in ("$command":*) row=${row%:*} && home_group=${row##*:} ;; esac
	done
	while [ "$known" != "$before" ]; do
		before=$known alive='' targets=' '
		for row in $table; do
			IFS=:
			# shellcheck disable=SC2086 # split into fields
			set -- $row
			unset IFS
			case $known in (*" $1 "* | *" $2 "* | *" $3 "* | *" $4 "*) ;; (*) continue ;; esac
			if [ "$1" = "$supervisor" ] || [ "$3" = "$spared_group" ]; then continue; fi
			[ -z "$groups_only" ] || is_known "$3" || [ "$3" = "$home_group" ] || continue
			is_known "$1" || known="$known$1 "
			alive="$alive $1"
			# Some servers run commands in their own group, which must be spared.
			if is_known "$3"; then target=-$3; else target=$1; fi
			case $targets in (*" $target "*) ;; (*) targets="$targets$target " ;; esac
		done
	done
	[ -n "$alive" ]
}

# any_alive is much cheaper than find_family on a busy host.
any_alive() {
	for pid in $alive; do
		if [ -r /proc/self/stat ]; then describe "$pid"; else kill -0 "$pid"; fi && return 0
	done
	return 1
}

# family_of COMMAND_PID [SUPERVISOR_PID [OTHER_PIDS]] finds the family, and fails if it is empty.
# Whatever else the supervisor started belongs too, but not the supervisor itself.
# Do this before any signal, since a child forgets a parent that has ended.
family_of() {
	known=" $* " command=$1 supervisor=$2
	find_family
}

# spare_self keeps this script out of the family, though the family may have started it.
spare_self() {
	list_processes
	for row in $table; do
		case $row in ("$$":*) row=${row%:*} && spared_group=${row##*:} ;; esac
	done
}

# signal_family SIGNAL [GROUP] signals the family, except for that process group.
signal_family() {
	for target in $targets; do
		# BusyBox's kill knows no "--".
		[ "$target" = "-$2" ] || kill -"$1" "$target"
	done
}

# await_end TICKS waits up to that many ticks for all to end.
await_end() {
	ticks=$1
	while any_alive || find_family; do
		[ $((ticks -= 1)) -ge 0 ] || return 1
		sleep 0.05 || { sleep 1; ticks=$((ticks - 20)); }
	done
}

# finish_family gives the family time to end, and kills what is left. It fails if
# a process survives that.
finish_family() {
	# A stopped process cannot act on its signal.
	signal_family CONT
	await_end $grace_ticks || kill_family
}

# kill_family looks again after each KILL, since a process may have started another just
# before it. It fails if a process survives.
kill_family() {
	for _ in 1 2 3; do
		find_family || return 0
		signal_family KILL
		await_end $kill_ticks && return 0
	done
	return 1
}
