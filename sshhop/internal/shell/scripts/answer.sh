# What a launch's Enter, Verify and Setup may call. These names are the same in every launch.

# hop_answer TEXT passes a text to dl, ahead of the launch's first note.
hop_answer() {
	printf '\036%s\036%s\036%s\036' "@nonce@answer" "$1" "@nonce@answered" >&2
}

# hop_decline [REASON] ends the launch with nothing started.
hop_decline() {
	hop_answer "${1-}"
	dl_refuse declined
}
