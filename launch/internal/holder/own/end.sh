# Ends a session of dl's own holder. See remove.sh.

# dl_end ends the command and all that it has started on its terminal. They get HUP,
# and KILL if they outlast the grace time of shlib's family.sh. Then the holder goes.
dl_end() {
	# Only a holder that answers, or is frozen, shows that the stored pids are still its own.
	if ! dl_clients >/dev/null; then
		[ -e status ] || end_remains "$(line holder)" "$(line pid)"
		return
	fi
	# The subshell keeps family.sh's variables, and its exit, from the caller.
	[ -e status ] || (dl_hang_up "$(line holder)")
	dl_kill_holder
}

# dl_hang_up HOLDER_PID. The holder leads the Unix session, and is the command's parent.
dl_hang_up() {
	spare_self # dl end may be run from inside the session
	family_of "$1" "$1" || return
	signal_family HUP
	finish_family
}
