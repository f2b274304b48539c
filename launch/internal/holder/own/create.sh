# Starts a session in dl's own holder.
#
# The builds are in $root/builds, each named OS-ARCH.DIGEST. A session has a hard
# link to its own, so deleting a build takes it from no session.

# dl_find_build NAME... sets build to the one that is for this machine, or fails.
dl_find_build() {
	platform=$(uname -sm)
	case $platform in Linux*) os=linux ;; Darwin*) os=darwin ;; *) os= ;; esac
	case $platform in *x86_64) arch=amd64 ;; *aarch64 | *arm64) arch=arm64 ;; *) arch= ;; esac
	for build; do
		case $build in "$os-$arch".*) return ;; esac
	done
	fail other-platform "$platform"
}

# dl_need_build fails unless this machine has the build, with no-build if that can be installed.
dl_need_build() {
	[ ! -f "$root/builds/$build" ] || return 0
	command -v gzip >/dev/null || fail no-tools
	command -v sha256sum >/dev/null || command -v shasum >/dev/null || fail no-tools
	fail no-build "$build"
}

# dl_create COLUMNS ROWS now|attached AGENT NOTIFY BUILD... Neither the command's script nor NOTIFY is ever stored.
dl_create() {
	columns=$1 rows=$2 when=$3 agent=$4 dl_notify=$5
	shift 5
	dl_find_build "$@"
	dl_need_build
	begin_session dl_kill_holder
	ln "../builds/$build" dl-holder 2>/dev/null || cp "../builds/$build" dl-holder || exit
	umask "$mask"
	holder start "$columns" "$rows" >/dev/null || fail cannot-run

	claim_name
	[ -z "$dl_notify" ] || printf %s "$dl_notify" | holder notify "$name" "$dir" || exit
	command_script | holder run "$when" "$agent" || exit
	keep_session dl
}
