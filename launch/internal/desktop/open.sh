# shellcheck shell=sh
# This is $BROWSER in the workspace. It leaves its link in a file beside itself, names
# that to the relay, and waits for the answer. If it fails, an agent prints the link.

PATH=$PATH:/usr/bin:/bin

fail() {
	echo "dl: the link was not opened: $1" >&2
	exit 1
}

# await FILE TENTHS waits for a file to have something in it.
await() {
	tenths=$2
	until [ -s "$1" ]; do
		[ -e open ] || fail 'the launch has ended' # and has taken this folder with it
		[ $((tenths -= 1)) -gt 0 ] || return
		sleep 0.1
	done
}

[ $# = 1 ] || fail 'it takes one link'
cd "${0%/*}" 2>/dev/null || fail 'the launch has ended'
# The relay starts a moment after the command.
if ! await relay 50 || ! read -r pid <relay || [ ! -p "requests.$pid" ]; then
	fail 'nobody is attached'
fi

trap 'rm -f "link.$$" "answer.$$"' EXIT
rm -f "answer.$$"
printf '%s' "$1" >"link.$$" || exit
# Opening a FIFO for reading too never blocks.
echo $$ 1<>"requests.$pid"
await "answer.$$" 150 || fail 'there is no answer from the machine with the browser'
read -r answer <"answer.$$"
[ "$answer" = yes ] || fail 'it was refused, or there is no browser where dl runs'
