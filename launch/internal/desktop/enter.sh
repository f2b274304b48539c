# enter_folder FOLDER... goes to the first of them that the account has or can make.
enter_folder() {
	umask 077
	for folder; do
		[ -d "$folder" ] || mkdir "$folder" 2>/dev/null
		[ ! -L "$folder" ] && [ -O "$folder" ] && CDPATH='' cd "$folder" && return
	done
	printf 'cannot make the folder %s\n' "$1" >&2
	exit 1
}
