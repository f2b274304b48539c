# The Setup of the command that opens a session. It answers with the outcome, the
# listing and the directory, and adds the session to the arguments of the attach.

# dl_in_store CALL must run in a subshell, to keep the store's variables from the attach.
dl_in_store() {
	exec </dev/null
	dir=$hop_inner_dir
	eval "$dl_store$dl_opening$1"
}

dl_said=$(exec 2>&1 && dl_in_store "$dl_call")
dl_status=$?
hop_answer "$dl_status $dl_said"
hop_answer "$(dl_in_store "list_after $dl_status" 2>/dev/null)"
hop_answer "$hop_inner_dir"
[ $dl_status = 0 ] || hop_decline
export DL_SESSIONS="$dl_store"
# shellcheck disable=SC2086 # the holder, the id and the name are plain words
set -- "$@" ${dl_said##*opened }
