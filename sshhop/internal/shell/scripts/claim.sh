# dl_claim FILE creates the file, or refuses the launch. Only one copy of a script
# can create it, so only one runs.
dl_claim() {
	set -C
	if ! true >"$1"; then
		[ -e "$1" ] && dl_refuse taken
		dl_refuse unclaimed
	fi
	set +C
}
