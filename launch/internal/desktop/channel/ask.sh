# The functions with which a script in the workspace asks dl. They use the descriptors 4 to 7, and the EXIT trap.
#
# ask KIND SECONDS <BODY sends a request, and waits that long for the answer, or with 0 for as long as
# the relay runs. Unless it returns 0, $why says what went wrong. It returns
#   0 for an answer,  1 for a refusal,  2 if nobody who offers that kind is attached,  3 if the link was lost.
# answer prints the answer. It comes through a FIFO and stays in this shell's memory, so it may be a secret.
# confirm tells dl that the answer is in a safe place.

PATH=$PATH:/usr/bin:/bin
unset dl_answer # so that it is not exported
dl_count=0 dl_files='' dl_jobs=''

# find_relay sets dl_folder and dl_relay, once a relay has been there. A session has its own
# copy of the script in that folder. Plain launches share one, and DL_DESKTOP tells them apart.
find_relay() {
	for dl_folder in "${0%/*}" "/tmp/dl-desktop-$DL_DESKTOP" "$HOME/.dl-desktop-$DL_DESKTOP"; do
		[ ! -L "$dl_folder" ] && [ -O "$dl_folder" ] && [ -s "$dl_folder/relay" ] && read -r dl_relay <"$dl_folder/relay" && return
	done
}

# relay_is_due succeeds if a relay that has ended will be followed by another. A plain launch
# restarts its own. In a session, an attach that brings one writes its pid before it shows anything.
relay_is_due() {
	[ "$dl_folder" != "${0%/*}" ] || { read -r dl_attach <"$dl_folder/../attach.v1" && kill -0 "$dl_attach"; } 2>/dev/null
}

# await_relay [ENDED] waits up to 10 s for a relay other than ENDED, if that is the first or is due. It starts
# a round trip or more after the command or the attach.
await_relay() {
	dl_tenths=100
	while [ $((dl_tenths -= 1)) -gt 0 ]; do
		if find_relay; then
			[ "$dl_relay" != "${1-}" ] && [ -p "$dl_folder/alive.$dl_relay" ] && return
			relay_is_due || break
		fi
		kill -0 "${DL_DESKTOP_PID:-$$}" 2>/dev/null || break
		sleep 0.1
	done
	return 1
}

# hang_up withdraws the request.
hang_up() {
	# shellcheck disable=SC2086 # a list of process ids
	[ -z "$dl_jobs" ] || kill $dl_jobs 2>/dev/null
	[ -z "$dl_files" ] || rm -f "$dl_files".*
	dl_files='' dl_jobs=''
	exec 4>&- 5>&-
}

# send KIND SECONDS names the request to the relay. The reply FIFO then gets the answer, "lost" or "late".
# A FIFO is first opened for both reading and writing, which never blocks, and then for the one that is meant.
send() {
	rm -f "$dl_files.reply" "$dl_files.receipt"
	mkfifo "$dl_files.reply" "$dl_files.receipt" && [ -p "$dl_folder/alive.$dl_relay" ] || return
	exec 6<>"$dl_folder/alive.$dl_relay" 4<>"$dl_files.reply"
	exec 7<"$dl_folder/alive.$dl_relay" 6>"$dl_files.reply"
	# These are jobs of a subshell, since bash 3.2 would report each that hang_up ends.
	dl_jobs=$(
		{ exec <&7 >&6 2>&- 4>&-; read -r _; echo lost; } &
		echo $!
		[ "$2" != 0 ] || exit 0
		{ exec >&6 2>&- 4>&-; trap 'kill $!; exit' TERM; sleep "$2" & wait; echo late; } &
		echo $!
	)
	exec 5<>"$dl_files.receipt" 6>&- 7<&-
	echo "${dl_files##*.} $1" 1<>"$dl_folder/requests.$dl_relay"
}

ask() {
	hang_up
	trap hang_up EXIT
	why='nobody is attached' dl_answer=''
	await_relay || return 2
	dl_files=$dl_folder/ask.$$-$((dl_count += 1))
	# One byte more than MaxBody in channel.go.
	head -c 1049601 >"$dl_files.body" || { why="$dl_folder cannot be written" && return 1; }
	send "$@" || { hang_up && return 2; }
	IFS= read -r dl_answer <&4
	dl_status=3 why='the connection to the machine where dl runs has ended'
	# A whole answer ends in \c, at which printf stops.
	case $dl_answer in
	0*\\c) return 0 ;;
	1*\\c) dl_status=1 why=$(answer) ;;
	2*\\c) dl_status=2 why=$(answer) ;;
	late) why='there is no answer from the machine where dl runs' ;;
	esac
	hang_up
	return $dl_status
}

# ask_newest KIND SECONDS TEXT asks with the text and a line feed, and again if a newer attach takes over meanwhile.
ask_newest() {
	until ask "$1" "$2" <<EOT; do
$3
EOT
		dl_status=$? dl_asked=$dl_relay
		[ "$dl_answer" != lost ] || await_relay "$dl_asked"
		[ $dl_status != 1 ] && find_relay && [ "$dl_relay" != "$dl_asked" ] || return $dl_status
	done
}

answer() { printf %b "${dl_answer#?}"; }

confirm() { echo >&5 && read -r _ <&4; }
