# Which processes work in a folder, however they came to be there.

# users_of FOLDER answers "user PID NAME" for each process whose working
# directory is in FOLDER. The command that asked for
# this job does not count, so that a user can remove the worktree that they stand in.
# It does count for judging, since dl prune was not told to remove that very folder.
users_of() (
	cd / || exit
	if [ -d /proc/self/cwd ]; then
		pids=$(pids_from_proc "$1")
	elif PATH=$PATH:/usr/sbin && command -v lsof >/dev/null; then
		pids=$(pids_from_lsof "$1")
	else
		say "note cannot tell whether a process works in $1: there is no /proc and no lsof"
		return
	fi
	[ -n "$pids" ] || return 0
	callers=' ' pid=$$
	while [ -z "${judging-}" ] && [ "$pid" -gt 1 ] && describe "$pid"; do
		! say "$pids" | LC_ALL=C grep -qx "$pid" || callers="$callers$group "
		pid=$parent
	done
	for pid in $pids; do
		name=$(name_of "$pid") || continue
		describe "$pid" || continue
		case $name in (/*) name=${name##*/} ;; esac
		case $callers in (*" $group "*) ;; (*) is_ssh_master "$pid" || say "user $pid $name" ;; esac
	done
)

# is_ssh_master PID recognises the connection that ssh's ControlPersist keeps open.
# It stays in the folder where git push or fetch started it, but does nothing there.
is_ssh_master() { arguments_of "$1" | LC_ALL=C grep -q '^ssh: .* \[mux\]'; }

# in_use FOLDER answers as users_of does, and succeeds if there is a user. It gives
# processes a second to end, as the children of a command that has just exited need.
in_use() {
	users=$(users_of "$@") || exit
	case $users in (user*) sleep 1 && { users=$(users_of "$@") || exit; } ;; esac
	[ -z "$users" ] || say "$users"
	[ "${users#user}" != "$users" ]
}

# pids_from_proc reads each link with cd, which starts no process.
pids_from_proc() {
	for process in /proc/[0-9]*; do
		cd -P "$process/cwd" 2>/dev/null || continue
		! is_under "$PWD" "$1" || say "${process#/proc/}"
		cd / || exit
	done
}

pids_from_lsof() {
	# Outside a UTF-8 locale, lsof escapes every byte that is not ASCII.
	LC_ALL=en_US.UTF-8 lsof -w -d cwd -F pn | while IFS= read -r line; do
		case $line in
		(p*) pid=${line#p} ;;
		(n*) ! is_under "${line#n}" "$1" || say "$pid" ;;
		esac
	done
}
