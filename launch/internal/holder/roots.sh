# Finds the roots: the folders that have an account's sessions.
#
# New sessions go under XDG_STATE_HOME. A profile may set that, and a connection
# lacks it if the profile is too slow. So the root in the home directory has a link
# "root.v1.CHECKSUM" to each other root, and sessions are looked for in all of them.
#
# Machines that share a home directory do not share their processes, so each has its own root,
# named by its id. The first machine with no id claims "host", and any other has "host-NAME".

machine='' hostname=''
{ read -r machine </etc/machine-id; read -r hostname </proc/sys/kernel/hostname; } 2>/dev/null
machine=${machine%"${machine#??????}"} hostname=${hostname:-unnamed}

# root_under STATE_HOME sets root. A container may gain its id later, and then keeps the root that it has claimed.
root_under() {
	root=$1/dl/sessions/host
	[ ! -s "$root/machine.v1" ] || is_claimed "$root" || root=$root-$hostname
	[ -z "$machine" ] || { [ ! -d "$1/dl/sessions/$machine" ] && is_claimed "$root"; } || root=$1/dl/sessions/$machine
}

# claim FOLDER marks a root or a session as this machine's, if that has no id.
claim() { [ -n "$machine" ] || is_claimed "$1" || printf '%s\n' "$hostname" >"$1/machine.v1"; } 2>/dev/null

is_claimed() { read -r claimant <"$1/machine.v1" && [ "$claimant" = "$hostname" ]; } 2>/dev/null

root_under "$HOME/.local/state"
home_root=$root
root_under "${XDG_STATE_HOME:-$HOME/.local/state}"
root=${DL_ROOT:-$root}
unset DL_ROOT

same_file() { [ "$1" -ef "$2" ]; }

# register_root claims this root, and links the home's root to it. Sessions work without
# the link, as they must where the home directory is read-only.
register_root() {
	[ -d "$root" ] || return 0
	claim "$root"
	for other in "$home_root" "$home_root"/root.v1.*; do
		! same_file "$other" "$root" || return 0
	done
	checksum=$(printf '%s' "$root" | cksum)
	(umask 077 && mkdir -p "$home_root" && ln -sn "$root" "$home_root/root.v1.${checksum%% *}" && claim "$home_root") 2>/dev/null
}

# any_root COMMAND... runs a command with root set to each root in turn, until it succeeds.
any_root() {
	first_root=$root
	this_or_foreign_root "$@" && return
	for root in "$home_root" "$home_root"/root.v1.*; do
		[ "$root" = "$home_root" ] || { [ -d "$root" ] && root=$(readlink "$root"); } || continue
		! same_file "${root%/*}" "${first_root%/*}" && this_or_foreign_root "$@" && return
	done
	return 1
}

# this_or_foreign_root COMMAND... tries this root, and then with foreign set those beside it that no id names.
# This machine has sessions there if it has been renamed, or if an earlier dl put them in "host".
this_or_foreign_root() {
	foreign='' beside=$root
	"$@" && return
	foreign=yes
	for root in "${beside%/*}"/host "${beside%/*}"/host-*; do
		[ -d "$root" ] && ! same_file "$root" "$beside" && "$@" && return
	done
	return 1
}

# enter ID goes to a session's folder, if it is in this root.
enter() { cd "$root/$1" 2>/dev/null || return; }
