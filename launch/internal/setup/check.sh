# shellcheck disable=SC2094 # the manifest is only read
# Runs in the shell that is about to become the agent, and before sync.sh. Its
# functions start no process.

dl_manifest=$dl_folder/.dl-setup.v1/manifest

# dl_locate NAME sets dl_at to the path of a name of the manifest's.
dl_locate() {
	case $1 in \~/*) dl_at=$HOME/${1#??} ;; *) dl_at=$dl_folder/$1 ;; esac
}

# dl_is_current DIGEST succeeds if that set was the last to be sent, and nothing has
# changed since that bears on where its files belong.
dl_is_current() {
	[ -r "$dl_manifest" ] || return
	{
		IFS= read -r dl_line && [ "${dl_line% *}" = "$1" ] || return
		while IFS= read -r dl_line; do
			dl_locate "${dl_line#* * }"
			# shellcheck disable=SC3013 # dash, BusyBox and bash all have -nt
			case $dl_line in
			sent*) [ -f "$dl_at" ] && [ ! -L "$dl_at" ] && ! [ "$dl_at" -nt "$dl_manifest" ] ;;
			host*) [ -e "$dl_at" ] || [ -L "$dl_at" ] ;;
			none*) [ ! -s "$dl_at" ] ;;
			esac || return
		done
	} <"$dl_manifest"
}
