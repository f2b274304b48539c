# Looks at the git checkout in which a session runs. open.sh and drive.sh use it.

# link_dir DIR makes the link by which scripts find the directory of this folder's session.
link_dir() { ln -sn "$1" dir.v1; } 2>/dev/null

# find_checkout sets top to the checkout that the session's directory is in, or fails. It starts no process.
find_checkout() {
	top=dir.v1
	until [ -e "$top/.git" ]; do
		[ -d "$top" ] && ! same_file "$top" "$top/.." || return
		top=$top/..
	done
}

# git_status DIR prints git's status up to the first change. It takes no lock that an agent could meet.
git_status() {
	git -C "$1" --no-optional-locks status --porcelain=v2 --branch --no-ahead-behind -unormal </dev/null 2>/dev/null | LC_ALL=C sed '/^[^#]/q'
}

# record_checkout keeps the status at the session's start. It waits half a second at
# most: in a larger repository, git goes on beside the command.
record_checkout() (
	find_checkout || return 0
	# Without exec, sh would keep copies of these, and whoever reads them would wait for git.
	exec </dev/null >/dev/null 2>&1
	trap '' HUP # the attach's terminal may go first
	sleep 0.5 &
	timer=$!
	{
		git_status dir.v1 >git.v1.new && mv git.v1.new git.v1
		kill -KILL $timer
	} &
	wait $timer
)
