# Ends a session in tmux. See remove.sh.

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
	[ -z "$leader" ] && [ -n "$pid" ] && describe "$pid" && same_file "/proc/$parent/cwd" . &&
		leader=$parent && describe "$leader" && server=$parent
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
