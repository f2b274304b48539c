# This is $VISUAL and $EDITOR in the workspace. It asks with a file's name, a line feed and its text. The answer
# is empty if the text is unchanged, "+" and the new text, or "?" and a message if it takes a key of the user's.

fail() {
	printf 'dl: %s was not changed: %s\n' "$file" "$1" >&2
	exit 1
}

# use_own_editor ARG... becomes the editor that the workspace would have had without dl.
use_own_editor() {
	hang_up
	unset VISUAL EDITOR
	[ -z "$DL_OWN_VISUAL" ] || export VISUAL="$DL_OWN_VISUAL"
	[ -z "$DL_OWN_EDITOR" ] || export EDITOR="$DL_OWN_EDITOR"
	unset DL_OWN_VISUAL DL_OWN_EDITOR
	exec /bin/sh -c "${VISUAL:-${EDITOR:-vi}} \"\$@\"" dl-editor "$@" 3<&- 8<&- 9<&-
}

# text prints the file. One that is not there yet is empty.
text() {
	[ ! -e "$file" ] || cat <"$file"
}

# save writes the answer into the file itself, which so keeps its owner, mode and links, and which crontab
# may hold open. All of the new text is at hand before the first write, and a failure puts the old one back.
save() {
	answer | tail -c +2 >"$scratch" || fail "$dl_folder cannot be written"
	exec 9<"$scratch"
	rm -f "$scratch"
	[ "$(text | cksum)" = "$sum" ] || fail 'something else has written to it meanwhile'
	trap '' HUP INT QUIT TERM XFSZ
	if ! cat <&9 >"$file"; then
		[ ! -w "$file" ] || tail -n +2 <&8 >"$file"
		fail 'it cannot be written'
	fi
	trap - HUP INT QUIT TERM
}

# await_key asks for the key that lets the editor open, as after a slow git hook. One read takes a line, or a raw key.
await_key() {
	why=$(answer | tail -c +2)
	{ [ -t 0 ] && [ -t 2 ]; } || fail "$why"
	printf '\ndl: press Enter to open %s in your editor ' "$file" >&2
	[ $(($(dd count=1 2>/dev/null | wc -c))) != 0 ] || fail "$why"
}

# edit fails if nobody is attached who has an editor.
edit() {
	await_relay || return
	[ ! -e "$file" ] || [ -r "$file" ] || fail 'it cannot be read'
	scratch=$dl_folder/edit.$$
	# One byte more than MaxText in editor.go.
	{ printf %s "${file##*/}" | LC_ALL=C tr -d '\n' && echo && text | head -c 1048577; } >"$scratch" || fail "$dl_folder cannot be written"
	sum=$(tail -n +2 "$scratch" | cksum)
	exec 3<"$scratch" 8<"$scratch"
	rm -f "$scratch"
	ask edit 0 <&3
	case $? in
	0) ;;
	2) return 1 ;;
	*) fail "$why" ;;
	esac
	case $(answer 2>/dev/null | head -c 1) in
	+) save ;;
	\?)
		await_key
		edit
		return
		;;
	esac
	confirm || :
}

# The last argument is a file, and so is any other that names one. The rest are options, such as +LINE.
for file; do :; done
case $#:$file in 0:* | 1:-*) use_own_editor "$@" ;; esac
[ -f "$file" ] || [ ! -e "$file" ] || use_own_editor "$@"
left=$#
for file; do
	[ $((left -= 1)) = 0 ] || [ -f "$file" ] || continue
	edit || use_own_editor "$@"
done
