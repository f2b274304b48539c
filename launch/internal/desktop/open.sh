# This is $BROWSER in the workspace. It leaves its link in a file in the launch's folder, names
# that to the relay, and waits for the answer. If it fails, an agent prints the link.

PATH=$PATH:/usr/bin:/bin

fail() {
	echo "dl: the link was not opened: $1" >&2
	exit 1
}

# await TENTHS COMMAND waits for a command to succeed.
await() {
	tenths=$1
	until "$2"; do
		[ $((tenths -= 1)) -gt 0 ] || return
		sleep 0.1
	done
}

# find_relay goes to the folder, once a relay has been there. A session has its own copy
# of this script in that folder. Plain launches share one, and DL_DESKTOP tells them apart.
find_relay() {
	for folder in "${0%/*}" "/tmp/dl-desktop-$DL_DESKTOP" "$HOME/.dl-desktop-$DL_DESKTOP"; do
		[ ! -L "$folder" ] && [ -O "$folder" ] && [ -s "$folder/relay" ] && cd "$folder" && return
	done
}

answered() {
	[ -s "answer.$$" ] && return
	[ -e relay ] || fail 'the launch has ended' # and has taken this folder with it
	# A newer attach may have taken over from the relay that was asked.
	if read -r newest <relay && [ "$newest" != "$pid" ] && [ -p "requests.$newest" ]; then pid=$newest && ask; fi
	return 1
}

# Opening a FIFO for reading too never blocks.
ask() { echo $$ 1<>"requests.$pid"; }

[ $# = 1 ] || fail 'it takes one link'
# The relay starts a moment after the command.
if ! await 50 find_relay || ! read -r pid <relay || [ ! -p "requests.$pid" ]; then
	fail 'nobody is attached'
fi

trap 'rm -f "link.$$" "answer.$$"' EXIT
rm -f "answer.$$"
printf '%s' "$1" >"link.$$" || exit
ask
await 150 answered || fail 'there is no answer from the machine with the browser'
read -r answer <"answer.$$"
[ "$answer" = yes ] || fail 'it was refused, or there is no browser where dl runs'
