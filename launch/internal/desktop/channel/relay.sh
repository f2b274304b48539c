# The relay. It runs in the launch's folder until its stdin ends, as it does when dl
# or the link goes. With the argument "remove" it then deletes that folder.
#
# It prints each request of ask.sh as "ID KIND SIZE" and that many bytes, and later "ID taken" or "ID gone".
# It reads each answer as a line "ID" and a line for ask.sh. An empty line only makes it check its files.
#
# A FIFO is first opened for both reading and writing, which never blocks, and then for the one that is meant.

folder=$PWD reader=
unset dl_answer # so that it is not exported

finish() {
	trap '' HUP INT PIPE TERM
	[ -z "$reader" ] || kill -KILL "$reader"
	if [ "$1" = remove ]; then cd / && rm -rf "$folder"; else rm -f "requests.$$" "alive.$$"; fi
}
trap 'finish "$1"' EXIT
trap exit HUP INT PIPE TERM

# Only this process keeps alive.PID open, so its readers see the end of the file however it ends.
rm -f "requests.$$" "alive.$$"
mkfifo "requests.$$" "alive.$$" && exec 3<>"requests.$$" 4<>"alive.$$" || exit
# The file "relay" names the newest of a session's relays. The one before may not know that its link has dropped.
{ read -r older <relay; } 2>/dev/null
echo $$ >"relay.$$" && mv -f "relay.$$" relay || exit
[ "$older" = $$ ] || [ ! -p "alive.$older" ] || echo 0 replaced 1<>"requests.$older"

# pass_on KIND FILE prints a request.
pass_on() {
	{ size=$(wc -c <"$2") && echo "$id $1 $((size))" && cat; } <"$2"
}

# follow_asker reports when the asker confirms its answer, and when it goes. An asker that
# confirms waits to hear that dl knows, so the confirmation is still in the FIFO if this comes late.
follow_asker() {
	exec 5<>"ask.$id.receipt" >/dev/null 2>&1
	exec 6<"ask.$id.receipt" 5>&-
	{
		while read -r _; do echo "$id taken"; done
		rm -f "ask.$id".*
		echo "$id gone"
	} <&6 >&3 &
}

{
	exec 4>&-
	while read -r id kind; do
		case $kind in
		replaced) kill $$ ;;
		taken | gone) echo "$id $kind" ;;
		'') pass_on link "link.$id" ;; # from the opener of a session that an earlier release started
		*) [ -p "ask.$id.receipt" ] && pass_on "$kind" "ask.$id.body" && (follow_asker) ;;
		esac
	done
} <&3 &
reader=$!

while IFS= read -r dl_answer; do
	if [ "$1" = remove ] && ! { [ -p "requests.$$" ] && [ -p "alive.$$" ] && [ -s relay ]; }; then
		# The host has cleaned /tmp. The next relay takes over the folder, and any file pasted since.
		set --
		exit 75 # FolderGoneStatus in channel.go
	fi
	[ -n "$dl_answer" ] || continue
	id=$dl_answer
	IFS= read -r dl_answer || exit
	if [ -p "ask.$id.reply" ]; then
		(
			exec 5<>"ask.$id.reply" 4>&- 2>/dev/null
			exec >"ask.$id.reply" 5>&-
			# If the asker has just removed its FIFO, that made a file, where no secret may go.
			[ -p "ask.$id.reply" ] || exec rm -f "ask.$id.reply"
			printf '%s\n' "$dl_answer" &
		)
	else
		[ ! -e "link.$id" ] || case $dl_answer in 0*) echo yes ;; *) echo no ;; esac >"answer.$id"
		echo "$id gone" >&3
	fi
done
