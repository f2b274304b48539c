# Copies dl's own holder to this machine.

# dl_check NAME... prints the path of a build that runs here, or fails as dl_create would.
dl_check() {
	dl_find_build "$@"
	dl_need_build
	[ -x "$root/builds/$build" ] || fail cannot-run
	printf '%s\n' "$root/builds/$build"
}

# dl_watch_files FOLDER NAME... runs the build's command watch-files.
dl_watch_files() {
	folder=$1 && shift
	program=$(dl_check "$@") || exit
	exec "$program" 1 watch-files "$folder"
}

# dl_follow NAME... is follow, with the build's program.
dl_follow() {
	program=$(dl_check "$@") || exit
	follow "$program"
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
	gzip -t <"$part.gz" || fail damaged
	gzip -dc <"$part.gz" >"$part" || exit
	digest=$(sha256sum <"$part" 2>/dev/null || shasum -a 256 <"$part")
	[ "${digest%% *}" = "${1#*.}" ] || fail damaged
	chmod 700 "$part" && mv -f "$part" "$1" || exit
	# The other builds go, and so does what an install that was killed has left.
	find . -type f ! -name "$1" \( ! -name 'part.*' -o -mmin +60 \) -exec rm -f {} +
	:
}
