# Ends a session of dl's own holder. See remove.sh.

# dl_end ends the command and all that it has started on its terminal. They get HUP,
# and KILL if they outlast the grace time of shlib's family.sh. Then the holder goes.
dl_end() {
	# Only a holder that answers, or is frozen, shows that the stored pids are still its own.
	if ! dl_clients >/dev/null; then
		[ -e status ] || end_remains "$(line holder)" "$(line pid)"
		return
	fi
	# The holder leads the Unix session, and is the command's parent.
	[ -e status ] || hang_up false "$(line holder)" "$(line holder)"
	dl_kill_holder
}
