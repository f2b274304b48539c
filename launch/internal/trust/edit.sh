# Changes an agent's file, dl_file, as dl orders, beside any agents that are rewriting it.
#
# It answers with the name of the system on a line, dl_trusted and a NUL. Each round then sends the file's size and bytes, and reads
# "HEAD TAIL TEXT": keep so many bytes at each end, and put the text, as for printf %b, between.
# It answers "written", or "changed" and begins another round. The agent's lock is held only
# to compare and to rename, never across a round trip.
#
# Arguments: LOCK_SUFFIX LOCK_SECONDS

lock=$dl_file$1 stale=$2 locked='' file=$dl_file links=0
while [ -L "$file" ]; do
	[ $((links += 1)) -le 40 ] || fail file "$dl_file is a loop of links"
	next=$(readlink "$file") || exit
	case $next in /*) file=$next ;; *) file=${file%/*}/$next ;; esac
done
old=$file.dl-$$.old new=$file.dl-$$.new
trap '[ -z "$locked" ] || rmdir "$lock"; rm -f "$old" "$new"' EXIT

# take_lock breaks a lock that has not been renewed for as long as the agent allows.
take_lock() {
	tries=0 since=''
	until mkdir "$lock" 2>/dev/null; do
		[ -w "${lock%/*}" ] || fail file "cannot make $lock"
		[ $((tries += 1)) -le 600 ] || fail file "$lock stays taken"
		# shellcheck disable=SC3013 # dash, BusyBox and bash all have -nt
		if [ -z "$since" ] || [ "$lock" -nt "$new" ]; then
			since=$(date +%s)
			touch "$new"
		elif [ $(($(date +%s) - since)) -gt "$stale" ]; then
			rmdir "$lock" 2>/dev/null
		fi
		sleep 0.1 2>/dev/null || sleep 1
	done
	locked=yes
}

printf '%s\n%s\0' "$(uname -s)" "$dl_trusted"
mkdir -p "${file%/*}" || exit
while :; do
	if [ -e "$file" ]; then
		[ -f "$file" ] || fail file "$file is not a regular file"
		cp -p "$file" "$old"
	else
		true >"$old"
	fi || exit
	echo $(($(wc -c <"$old"))) && cat "$old" || exit
	IFS= read -r order || exit 0
	head=${order%% *} order=${order#* }
	[ ! -e "$file" ] || [ -w "$file" ] || fail file "$file is read-only"
	cp -p "$old" "$new" || exit
	{ { [ "$head" = 0 ] || head -c "$head" "$old"; } && printf %b "${order#* }" && tail -c "${order%% *}" "$old"; } >"$new" || exit
	take_lock
	if cmp -s "$old" "$file" || { [ ! -e "$file" ] && [ ! -s "$old" ]; }; then
		mv -f "$new" "$file" && echo written
		exit
	fi
	locked=''
	rmdir "$lock"
	echo changed
done
