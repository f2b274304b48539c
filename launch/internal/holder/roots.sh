# Finds the roots: the folders that have an account's sessions.
#
# New sessions go under XDG_STATE_HOME. A profile may set that, and a connection
# lacks it if the profile is too slow. So the root in the home directory has a link
# "root.v1.CHECKSUM" to each other root, and sessions are looked for in all of them.

# root_under STATE_HOME sets root. Machines that share a home directory do not share
# their processes. A container may gain its id later, and must not lose its sessions by that.
root_under() {
	machine=
	[ -d "$1/dl/sessions/host" ] || { read -r machine </etc/machine-id; } 2>/dev/null
	machine=${machine%"${machine#??????}"}
	root=$1/dl/sessions/${machine:-host}
}

root_under "$HOME/.local/state"
home_root=$root
root_under "${XDG_STATE_HOME:-$HOME/.local/state}"
root=${DL_ROOT:-$root}
unset DL_ROOT

same_file() { [ "$1" -ef "$2" ]; }

# register_root links the home's root to this one. Sessions work without the link,
# as they must where the home directory is read-only.
register_root() {
	[ -d "$root" ] || return 0
	for other in "$home_root" "$home_root"/root.v1.*; do
		! same_file "$other" "$root" || return 0
	done
	checksum=$(printf '%s' "$root" | cksum)
	(umask 077 && mkdir -p "$home_root" && ln -sn "$root" "$home_root/root.v1.${checksum%% *}") 2>/dev/null
}

# any_root COMMAND... runs a command with root set to each root in turn, until it succeeds.
any_root() {
	first_root=$root
	"$@" && return
	for root in "$home_root" "$home_root"/root.v1.*; do
		if [ ! -d "$root" ] || same_file "$root" "$first_root"; then continue; fi
		[ "$root" = "$home_root" ] || root=$(readlink "$root")
		"$@" && return
	done
	return 1
}

# enter ID goes to a session's folder, if it is in this root.
enter() { cd "$root/$1" 2>/dev/null || return; }
