# shellcheck shell=sh

# enter_folder FOLDER... goes to the first of them that the account has or can make.
enter_folder() {
	umask 077
	for folder; do
		[ -d "$folder" ] || mkdir "$folder" 2>/dev/null
		# shellcheck disable=SC3067 # dash, BusyBox and bash all have -O
		[ ! -L "$folder" ] && [ -O "$folder" ] && CDPATH='' cd "$folder" && return
	done
	echo "cannot make the folder $1" >&2
	exit 1
}
