# Needs dl_folder, the agent's, and dl_checkout and dl_container, which may be empty.

# dl_as_pattern FOLDER sets dl_pattern, as asPattern does. As a rule it starts no process.
dl_as_pattern() {
	dl_pattern=${1%/}
	case $dl_pattern in
	*[][*\"\\\(\)]* | *[[:cntrl:]]*) dl_pattern=$(printf %s "$dl_pattern" | LC_ALL=C command -p tr '\001-\037"()*\133-\135' '[?*]') ;;
	esac
}
dl_as_pattern "$dl_folder"
dl_folder_pattern=$dl_pattern
dl_as_pattern "$dl_checkout"
dl_checkout_pattern=$dl_pattern
dl_as_pattern "$dl_container"
dl_container_pattern=$dl_pattern

# dl_find_merged FILE DIGEST sets dl_theirs to the file's path, dl_text to its text, and dl_merged.
dl_find_merged() {
	case $1 in /*) dl_theirs=$1 ;; *) dl_theirs=$PWD/$1 ;; esac
	dl_merged=
	[ -f "$dl_theirs" ] && dl_text=$(command -p cat "$dl_theirs") || return 0
	dl_sum=$(printf '%s\n' "$dl_theirs" "$dl_checkout" "$dl_container" "$dl_text" | command -p cksum)
	dl_merged=$dl_folder/.dl-setup.v1/settings-$2-${dl_sum%%[!0-9]*}-${dl_sum##*[!0-9]}.json
}
