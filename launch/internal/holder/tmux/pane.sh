# Runs in the session's one pane, in the session's folder. It starts the command
# that arrives through the FIFO, and keeps its last output and its status.

# ended STATUS. No shell is there to return to after a Ctrl-Z, so a command that
# has only stopped is resumed. bash would leave a loop at that point.
ended() {
	if jobs %% >/dev/null 2>&1 && kill -0 %% 2>/dev/null; then
		fg >/dev/null
		ended $?
	fi
	trap - EXIT
	trap '' INT QUIT
	set +m

	# Once tmux has seen this mark, it has seen all the output before it.
	printf '\030\033]7;dl-ended\007'
	tries=0
	until [ "$(tmux -S socket display -p '#{pane_path}')" = dl-ended ] || [ $((tries += 1)) -gt 100 ]; do
		sleep 0.02
	done
	umask 077
	tmux -S socket capture-pane -p -e -J -S -2000 >output
	echo "$1" >status.new && mv status.new status
	exit
}

# Without job control an agent that suspends itself would wait for ever. With
# it, bash exits when its job dies of Ctrl-C, whatever the trap for INT says.
set -m
trap : INT QUIT
trap '[ -t 0 ] && ended 130' EXIT
exec 3>&2
[ -n "$BASH_VERSION" ] || exec 2>/dev/null
sh -c 'exec 2>&3 3>&-; echo $$ >pid; eval "$(cat launch; rm launch)"'
ended $?
