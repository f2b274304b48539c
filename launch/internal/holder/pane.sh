# Runs in the session's one pane, in the session's folder. It starts the command
# that arrives through the FIFO, and keeps its last output and its status.

# With job control a Ctrl-Z really stops the command. No shell is there to
# return to, so it is resumed at once. bash leaves a loop when a job stops.
set -m
trap : INT QUIT
exec 3>&2
[ -n "$BASH_VERSION" ] || exec 2>/dev/null
ended() {
	status=$1
	if jobs %% >/dev/null 2>&1 && kill -0 %% 2>/dev/null; then
		fg >/dev/null
		ended $?
	fi
}
sh -c 'exec 2>&3 3>&-; echo $$ >pid; eval "$(cat launch; rm launch)"'
ended $?

# Once tmux has seen this mark, it has seen all the output before it.
printf '\030\033]7;dl-ended\007'
tries=0
until [ "$(tmux -S socket display -p '#{pane_path}')" = dl-ended ] || [ $((tries += 1)) -gt 100 ]; do
	sleep 0.02
done
umask 077
tmux -S socket capture-pane -p -e -J -S -2000 >output
echo "$status" >status.new && mv status.new status
