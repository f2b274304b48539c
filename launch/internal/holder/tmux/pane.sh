# Runs in the session's one pane, in the session's folder, after shlib's jobs.sh and snapshot.sh. It
# starts the command that arrives through the FIFO, and keeps its last output and
# its status.

# There is no shell to return to after a Ctrl-Z, so the command is resumed at once.
dl_on_stop() { :; }

# fill FILE TEXT writes over the space that was reserved for a file, and puts the file in place.
fill() (
	printf '%s\n' "$2" 1<>"$1.new" &&
		dd if=/dev/null of="$1.new" bs=1 seek=$(($(printf '%s\n' "$2" | wc -c))) 2>/dev/null &&
		mv "$1.new" "$1"
)

dl_on_exit() {
	trap '' INT QUIT
	set +m
	[ -r /proc/self/stat ] || snapshot_session $$ >leftovers.v1 # see remove.sh

	# Once tmux has seen this mark, it has seen all the output before it.
	printf '\030\033]7;dl-ended\007'
	tries=0
	until [ "$(tmux -S socket display -p '#{pane_path}')" = dl-ended ] || [ $((tries += 1)) -gt 100 ]; do
		sleep 0.02
	done
	rows=$(tmux -S socket display -p '#{pane_height}') # which may all be blank
	lines=$(tmux -S socket capture-pane -p -e -J -S - | tail -n $((2000 + ${rows:-0})))
	rm -rf desktop.v1 # the files that the user has pasted
	# If the disk is full, keep as much of the end as there is room for.
	fill output "$lines" || fill output "$(printf '%s' "$lines" | tail -c 262000)"
	fill status "$1"
	exit
}

dl_use_dash "$0"

# This shell leads the pane's Unix session, by which dl end finds the command's orphans.
echo $$ >leader
echo $PPID >holder

dl_control_jobs
sh -c 'exec 2>&3 3>&-; echo $$ >pid; eval "$(cat launch; rm launch)"'
dl_job_returned $?
