# Ends and deletes a session. It follows store.sh and shlib's family.sh.
#
# For this, a holder named H defines H_end, which ends the command and the holder,
# as far as they still run.

# remove HOLDER ID NAME keep|end ends the command if it runs, and deletes the session. The name
# goes last, so that the session stays listed if this script is killed.
remove() {
	any_root enter "$2" || return 0
	jobs=$4
	{ echo $$ >remover.v1; } 2>/dev/null # see is_removed
	"$1_end"
	# Where there is no /proc, the holder has noted what the command left on its terminal.
	keeps_jobs || [ ! -s leftovers.v1 ] || hang_up false "$(still_running "$(cat leftovers.v1)")"
	[ ! -h agent.v1 ] || rm -f "$(readlink agent.v1)" # see link_agent
	cd "$root" || exit
	if has_name "$2" "$3"; then rm -rf "name.$3" "./$2"; else rm -rf "./$2"; fi
}

# keeps_jobs succeeds if the command has ended, and what it has left running is to stay.
keeps_jobs() { [ "$jobs" = keep ] && [ -e status ]; }

# hang_up FIRST PID [LEADER] ends a family, and fails if it is empty or outlives KILL. The command FIRST runs
# once the family is known. If it succeeds, it has hung up on PID's group, which must not get HUP twice.
hang_up() (
	spare_self # dl end may be run from inside the session
	family_of "$2" ${3:+"$3"} || return
	if "$1"; then signal_family HUP "$2"; else signal_family HUP; fi
	finish_family
)

# end_remains PID... ends what a command or a holder has left running, with shlib's
# family.sh. The PIDs are those of the Unix session's leader and of the command.
#
# By now they may be a stranger's. But a pid is not reused while it names a process
# group or a Unix session, so one member that has this session's id proves it ours.
end_remains() (
	list_processes
	for stored; do
		for row in $table; do
			case $row in "$stored":* | *:"$stored" | *:*:"$stored":*) ;; *) continue ;; esac
			has_session_id "${row%%:*}" || continue
			hang_up false "$stored"
			return
		done
	done
)
