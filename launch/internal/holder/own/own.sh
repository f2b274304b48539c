# shellcheck shell=sh disable=SC2154 # store.sh comes first, and sets root
# The part of the script that keeps sessions which runs dl's own holder. See
# store.sh, and package wire for the holder's commands.
#
# The builds are in $root/builds, each named OS-ARCH.DIGEST. A session has a hard
# link to its own, so deleting a build takes it from no session.

no_build=4 other_platform=5 cannot_run=6 no_tools=7 damaged=8

holder() { ./dl-holder 1 "$@"; }

dl_clients() { holder clients 2>/dev/null; }

# dl_show OFFSET
dl_show() { holder attach "$1"; }

# dl_look falls back on a command that every holder has.
dl_look() { holder look 2>/dev/null || list_clients; }

# dl_peek LINES. The first line of the stored output is its length.
dl_peek() { { [ ! -e status ] && holder peek "$1"; } || { [ -e status ] && sed 1d output; }; }

dl_send() { [ -e status ] || holder send; }

dl_await() { exec ./dl-holder 1 wait "$@"; }

# dl_find_build NAME... sets build to the one that is for this machine, or exits.
dl_find_build() {
	platform=$(uname -sm)
	case $platform in Linux*) os=linux ;; Darwin*) os=darwin ;; *) os= ;; esac
	case $platform in *x86_64) arch=amd64 ;; *aarch64 | *arm64) arch=arm64 ;; *) arch= ;; esac
	for build; do
		case $build in "$os-$arch".*) return ;; esac
	done
	printf '%s\n' "$platform"
	exit $other_platform
}

# dl_need_build exits unless this machine has the build. If it can be installed, its name is printed.
dl_need_build() {
	[ ! -f "$root/builds/$build" ] || return 0
	command -v gzip >/dev/null || exit $no_tools
	command -v sha256sum >/dev/null || command -v shasum >/dev/null || exit $no_tools
	printf '%s\n' "$build"
	exit $no_build
}

# dl_check NAME... prints the path of a build that runs here, or exits as dl_create would.
dl_check() {
	dl_find_build "$@"
	dl_need_build
	[ -x "$root/builds/$build" ] || exit $cannot_run
	printf '%s\n' "$root/builds/$build"
}

# dl_install NAME takes a gzipped build on stdin. It appears whole or not at all.
dl_install() {
	umask 077
	mkdir -p "$root/builds" && cd "$root/builds" || exit
	part=part.$$
	trap 'rm -f "$part" "$part.gz"' EXIT
	trap 'exit 1' HUP INT PIPE TERM
	# gzip fails alike on a full disk and on damaged input, so the input is tested apart.
	cat >"$part.gz" || exit
	gzip -t <"$part.gz" || exit $damaged
	gzip -dc <"$part.gz" >"$part" || exit
	digest=$(sha256sum <"$part" 2>/dev/null || shasum -a 256 <"$part")
	[ "${digest%% *}" = "${1#*.}" ] || exit $damaged
	chmod 700 "$part" && mv -f "$part" "$1" || exit
	# The other builds go, and so does what an install that was killed has left.
	find . -type f ! -name "$1" \( ! -name 'part.*' -o -mmin +60 \) -exec rm -f {} +
	:
}

# dl_create ID NAME DIR COLUMNS ROWS now|attached AGENT BUILD... stdin holds the record,
# the identity and then the command's script, which is never stored.
dl_create() {
	id=$1 name=$2 dir=$3 columns=$4 rows=$5 when=$6 agent=$7
	shift 7
	dl_find_build "$@"
	dl_need_build
	mask=$(umask)
	umask 077
	begin_session "$id" dl_kill_holder
	ln "../builds/$build" dl-holder 2>/dev/null || cp "../builds/$build" dl-holder || exit
	link_agent
	record_checkout "$dir"
	umask "$mask"
	holder start "$columns" "$rows" </dev/null >/dev/null || exit $cannot_run

	claim_name "$id" "$name"
	command_script | holder run "$when" "$agent" || exit
	keep_session
}

dl_kill_holder() {
	[ ! -s holder ] || kill -KILL "$(line holder)" 2>/dev/null
}

# dl_end ends the command and all that it has started on its terminal. They get HUP,
# and KILL if they outlast the grace time of shlib's family.sh. Then the holder goes.
dl_end() {
	# Only a holder that answers, or is frozen, shows that the stored pids are still its own.
	if ! dl_clients >/dev/null; then
		[ -e status ] || end_remains "$(line holder)" "$(line pid)"
		return
	fi
	# The subshell keeps family.sh's variables, and its exit, from the caller.
	[ -e status ] || (dl_hang_up "$(line holder)")
	dl_kill_holder
}

# dl_hang_up HOLDER_PID. The holder leads the Unix session, and is the command's parent.
dl_hang_up() {
	spare_self # dl end may be run from inside the session
	family_of "$1" "$1" || return
	signal_family HUP
	finish_family
}
