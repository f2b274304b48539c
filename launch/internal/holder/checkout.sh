# shellcheck shell=sh disable=SC2154 # store.sh sets record and text
# Looks at the git checkout in which a session runs. See store.sh.

# find_checkout DIR sets top to the checkout that DIR is in, or fails. It starts no process.
find_checkout() {
	top=$1
	case $top in /*) ;; *) return 1 ;; esac
	until [ -e "$top/.git" ]; do
		[ -n "$top" ] || return 1
		top=${top%/*}
	done
}

# list_checkout prints the checkout's git folder and HEAD, for the session of record.
# It decodes no JSON, so it misses a checkout whose own path has a quote, a backslash or a control character.
list_checkout() {
	top=${record#*'"dir":"'}
	find_checkout "${top%%\"*}" || return 0
	gitdir=$top/.git
	if [ -f "$gitdir" ]; then
		line "$gitdir" >/dev/null
		case ${text#gitdir: } in /*) gitdir=${text#gitdir: } ;; *) gitdir=$top/${text#gitdir: } ;; esac
	fi
	printf 'gitdir %s\nhead ' "$gitdir"
	line "$gitdir/HEAD"
} 2>/dev/null

# git_status DIR prints git's status up to the first change. It takes no lock that an agent could meet.
git_status() {
	git -C "$1" --no-optional-locks status --porcelain=v2 --branch --no-ahead-behind -unormal </dev/null 2>/dev/null | sed '/^[^#]/q'
}

# record_checkout DIR keeps the status at the session's start. It waits a second at
# most: in a larger repository, git goes on beside the command.
record_checkout() {
	find_checkout "$1" || return 0
	sleep 1 &
	timer=$!
	{
		git_status "$1" >git.v1.new && mv git.v1.new git.v1
		kill -KILL $timer
	} &
	wait $timer
} </dev/null >/dev/null 2>&1

# compare_checkout ID DIR prints the status at the start, the line "now", and the status now.
compare_checkout() {
	! any_root enter "$1" || cat git.v1 2>/dev/null
	echo now
	git_status "$2"
}
