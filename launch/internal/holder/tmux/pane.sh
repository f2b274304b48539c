# shellcheck shell=sh
# Runs in the session's one pane, in the session's folder, after shlib's jobs.sh. It
# starts the command that arrives through the FIFO, and keeps its last output and
# its status.

# There is no shell to return to after a Ctrl-Z, so the command is resumed at once.
dl_on_stop() { :; }

dl_on_exit() {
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

dl_control_jobs
sh -c 'exec 2>&3 3>&-; echo $$ >pid; eval "$(cat launch; rm launch)"'
dl_job_returned $?
