# Prints lists of listeners, each ended by a line with a dot: first the baseline, then
# the present ones, and those again whenever they change. It follows listeners.sh, runs
# in the launch's private folder, and ends when its stdin closes. It also ends when that
# folder goes, unless DL_OUTLAST_FOLDER is set.

# The status is cannotListStatus in watch.go.
[ -r /proc/net/tcp ] || (PATH=$PATH:/usr/sbin && command -v lsof >/dev/null) || exit 69

# The command may be starting just now. If its baseline is still missing after this list, the list is older.
now=$(listeners)
[ -e ports.v1 ] || echo "$now" >ports.v1
cat ports.v1 || listeners
echo .

trap 'kill "$pause" 2>/dev/null; exit 0' TERM
exec 3<&0
{
	while read -r _; do :; done
	kill $$
} <&3 >/dev/null 2>&1 &
reader=$!

last=none
while [ -d "$PWD" ] || [ -n "$DL_OUTLAST_FOLDER" ]; do
	now=$(listeners)
	[ "$now" = "$last" ] || printf '%s\n.\n' "$now"
	last=$now
	sleep 0.5 &
	pause=$!
	wait "$pause" || sleep 1 # not every sleep takes fractions
done
kill "$reader"
