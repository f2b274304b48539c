# shellcheck disable=SC2154 # ask.sh sets why
# This is $BROWSER in the workspace. If it fails, an agent prints the link.

fail() {
	printf 'dl: the link was not opened: %s\n' "$1" >&2
	exit 1
}

[ $# = 1 ] || fail 'it takes one link'
ask_newest link 15 "$1" || fail "$why"
