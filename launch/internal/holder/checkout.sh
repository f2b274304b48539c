# shellcheck shell=sh
# Looks at the git checkout in which a session runs. open.sh and drive.sh use it.

# find_checkout DIR sets top to the checkout that DIR is in, or fails. It starts no process.
find_checkout() {
	top=$1
	case $top in /*) ;; *) return 1 ;; esac
	until [ -e "$top/.git" ]; do
		[ -n "$top" ] || return 1
		top=${top%/*}
	done
}

# git_status DIR prints git's status up to the first change. It takes no lock that an agent could meet.
git_status() {
	git -C "$1" --no-optional-locks status --porcelain=v2 --branch --no-ahead-behind -unormal </dev/null 2>/dev/null | sed '/^[^#]/q'
}

# record_checkout DIR keeps the status at the session's start. It waits half a second at
# most: in a larger repository, git goes on beside the command.
record_checkout() (
	find_checkout "$1" || return 0
	# Without exec, sh would keep copies of these, and whoever reads them would wait for git.
	exec </dev/null >/dev/null 2>&1
	trap '' HUP # the attach's terminal may go first
	sleep 0.5 &
	timer=$!
	{
		git_status "$1" >git.v1.new && mv git.v1.new git.v1
		kill -KILL $timer
	} &
	wait $timer
)
