# The relay. It runs in the launch's folder until its stdin ends, as it does when dl
# or the link goes. With the argument "remove" it then deletes that folder.
#
# For each request of open.sh it prints "ID LINK", and it reads "ID yes" or "ID no".
# An empty line only makes it check its files.

folder=$PWD reader=

finish() {
	trap '' HUP INT PIPE TERM
	[ -z "$reader" ] || kill -KILL "$reader"
	if [ "$1" = remove ]; then cd / && rm -rf "$folder"; else rm -f "requests.$$"; fi
}
trap 'finish "$1"' EXIT
trap exit HUP INT PIPE TERM

# A session may have the relays of several attaches. The file "relay" names the newest.
rm -f "requests.$$"
mkfifo "requests.$$" && exec 3<>"requests.$$" && echo $$ >"relay.$$" && mv -f "relay.$$" relay || exit

while read -r id; do
	# A link with a line feed in it must still be one line.
	printf '%s %s\n' "$id" "$(head -c 16000 "link.$id" | tr '\n' ' ')"
done <&3 &
reader=$!

while read -r id answer; do
	if [ "$1" = remove ] && ! { [ -p "requests.$$" ] && [ -s relay ]; }; then
		# The host has cleaned /tmp. The next relay takes over the folder, and any file pasted since.
		set --
		exit 75 # folderGoneStatus in relay.go
	fi
	[ ! -e "link.$id" ] || echo "$answer" >"answer.$id"
done
