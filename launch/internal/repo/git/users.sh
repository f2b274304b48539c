# shellcheck shell=sh
# Which processes work in a folder, however they came to be there.

# users_of FOLDER [NAMES] answers "user PID NAME" for each process whose working
# directory is in FOLDER, unless its name is one of NAMES. The command that asked for
# this job does not count, so that a user can remove the worktree that they stand in.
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
	while [ "$pid" -gt 1 ] && describe "$pid"; do
		! say "$pids" | grep -qx "$pid" || callers="$callers$group "
		pid=$parent
	done
	for pid in $pids; do
		describe "$pid" || continue
		case " ${2-} " in (*" ${name#-} "*) continue ;; esac
		case $callers in (*" $group "*) ;; (*) is_ssh_master "$pid" || say "user $pid $name" ;; esac
	done
)

# is_ssh_master PID recognises the connection that ssh's ControlPersist keeps open.
# It stays in the folder where git push or fetch started it, but does nothing there.
is_ssh_master() {
	{ tr '\0' ' ' <"/proc/$1/cmdline" || ps -ww -o args= -p "$1"; } | grep -q '^ssh: .* \[mux\]'
} 2>/dev/null

# lasting_users_of FOLDER [NAMES] is users_of, but gives processes a second to end, as
# the children of a command that has just exited need.
lasting_users_of() (
	users=$(users_of "$@") || exit
	case $users in (user*) sleep 1 && users=$(users_of "$@") ;; esac
	[ -z "$users" ] || say "$users"
)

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

# describe PID sets parent, group and name. It fails if the process has ended.
describe() {
	if [ -d /proc/self/cwd ]; then
		read -r stat <"/proc/$1/stat" || return
		name=${stat#*\(} && name=${name%\)*}
		stat=${stat##*\) ? } && parent=${stat%% *}
		stat=${stat#* } && group=${stat%% *}
	else
		stat=$(ps -o ppid= -o pgid= -o comm= -p "$1") || return
		read -r parent group name <<-END
			$stat
		END
		name=${name##*/}
	fi
} 2>/dev/null
