# Ends and deletes a session. It follows store.sh and shlib's family.sh.
#
# For this, a holder named H defines H_end, which ends the command and the holder,
# as far as they still run.

# remove HOLDER ID NAME ends the command if it runs, and deletes the session.
remove() {
	any_root enter "$2" || return 0
	! has_name "$2" "$3" || rm -f "../name.$3"
	id=$2
	"$1_end"
	cd "$root" && rm -rf "./$2"
}

# hang_up FIRST PID [LEADER] ends a family, and fails if it is empty or outlives KILL. The command FIRST runs
# once the family is known. If it succeeds, it has hung up on PID's group, which must not get HUP twice.
hang_up() (
	spare_self # dl end may be run from inside the session
	family_of "$2" ${3:+"$3"} || return
	if "$1"; then signal_family HUP "$2"; else signal_family HUP; fi
	finish_family
)

# end_remains PID... ends what a holder that has died has left running, with shlib's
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

# has_session_id PID succeeds if the process started with this session's id in its environment.
has_session_id() {
	if [ -r /proc/self/environ ]; then
		tr '\0' '\n' <"/proc/$1/environ"
	else
		ps eww -o command= -p "$1" | tr ' ' '\n'
	fi 2>/dev/null | grep -qx "DL_SESSION_ID=$id"
}
