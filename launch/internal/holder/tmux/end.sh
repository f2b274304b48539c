# Ends a session in tmux. See remove.sh.

# tmux_end ends the command and all that it has started, and the server. They get
# HUP, and KILL if they outlast the grace time of shlib's family.sh.
tmux_end() {
	pid=$(line pid) leader=$(line leader) server=$(line holder)
	# A server that answers, or a process that is plainly this session's, shows that those pids are not stale.
	if find_leader || has_session_id "$server" || [ "$(ask_tmux display -p here)" = here ]; then
		[ ! -e status ] && [ -n "$pid" ] && hang_up tmux_kill_server "$pid" "$leader" && return
		tmux_kill_server
	fi
	keeps_jobs || end_remains "$leader" "$pid"
}

# find_leader sets the pids that the pane of an earlier dl did not store. The leader
# is the command's parent, which works in this folder, and the server is the leader's.
find_leader() {
	[ -z "$leader" ] && [ -n "$pid" ] && describe "$pid" && same_file "/proc/$parent/cwd" . &&
		leader=$parent && describe "$leader" && server=$parent
}
