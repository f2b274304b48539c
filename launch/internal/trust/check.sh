# dl_is_trusted FILE FOLDER KEY succeeds if the file shows the folder as trusted, in the layout that its
# agent writes. It only spares a launch the trip: for any other layout, dl reads the file itself.
dl_is_trusted() {
	# shellcheck disable=SC2016 # for awk
	DL_ENTRY="    \"$2\": {" DL_KEY="      \"$3\": true" LC_ALL=C command -p awk '
		/^ ? ? ? ?[^ ]/ { inside = $0 == ENVIRON["DL_ENTRY"] }
		inside && index($0, ENVIRON["DL_KEY"]) == 1 { found = 1; exit }
		END { exit !found }' <"$1"
} 2>/dev/null
