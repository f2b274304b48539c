# Takes files into a hidden folder at the destination, and moves them into place once all are whole.
# $1 is "tar" if an archive comes on stdin, or "staged" if dl fills that folder itself and then ends the input.
# Either way the files are in new/, and count is written last. $2 is "home" if the destination $3 starts there.
# $4 is the folder that holds $3. The first answer says whether $3 is a folder or a link to one, and names the hidden one.
# If $3 is a link to a file, the only answer is a line "link" and then its target.

[ "$2" != home ] || cd || exit
if [ -h "$3" ] && [ -f "$3" ]; then
	echo link
	exec readlink "$3"
fi
if [ -d "$3" ]; then kind=folder folder=$3; else kind=other folder=$4; fi
[ ! -h "$folder" ] || kind=linked-$kind
[ -d "$folder" ] || fail no-folder "$folder"
cd -P "$folder" 2>/dev/null || fail unwritable "$folder"

# hidden_folder makes a folder that git ignores, and prints its path.
hidden_folder() { made=$(mktemp -d ./.dl-cp.XXXXXXXX) && echo "$made" && echo '*' >"$made/.gitignore"; }

stage=''
trap 'trap "" HUP INT PIPE TERM; rm -rf "$stage" 2>/dev/null || { chmod -R u+rwx "$stage"; rm -rf "$stage"; }' EXIT
[ -w . ] || fail unwritable "$folder"
stage=$(hidden_folder) && new=$stage/new && mkdir "$new" || exit
echo "$kind ${stage##*/}"

if [ "$1" = tar ]; then
	# Unless it is root, BusyBox ignores -p: it applies the umask, and leaves a folder with the mode that it came with first.
	why=$(cd "$stage" && umask 0 && tar -xpof - 2>&1 && { [ ! -s read-only ] || xargs -0 chmod u-w <read-only 2>&1; }) || fail tar "$why"
else
	read -r _
fi
read -r count 2>/dev/null <"$stage/count" || fail cut
# If this disk takes two names for one, there are fewer.
[ $(($(find "$new" -print0 | tr -dc '\000' | wc -c) - 1)) = "$count" ] || fail folded

is_folder() { [ -d "$1" ] && [ ! -h "$1" ]; }
is_file() { [ -f "$1" ] && [ ! -h "$1" ]; }
is_shared() { is_folder "$1" && is_folder "$new/$1"; }

# walk ACTION FOLDER calls ACTION for FOLDER, and for each folder below it that is both new and there already.
walk() {
	"$1" "$2" || return
	for below in "$new/$2"/*/ "$new/$2"/.[!.]*/ "$new/$2"/..?*/; do
		below=${below#"$new"/}
		! is_shared "${below%/}" || walk "$1" "${below%/}" || return
	done
}

# each_new ACTION FOLDER calls ACTION for each new entry of FOLDER.
each_new() {
	for entry in "$new/$2"/* "$new/$2"/.[!.]* "$new/$2"/..?*; do
		! exists "$entry" || "$1" "${entry#"$new"/}"
	done
}

# survey prints a word and a path for each name that the folder has, and for each that a new entry meets.
survey() {
	[ -w "$1" ] || printf 'unwritable %s\000' "$1"
	printf 'has %s\000' "$1"/* "$1"/.*
	each_new survey_entry "$1"
}

survey_entry() {
	if ! exists "$1"; then
		return
	elif is_file "$1" && is_file "$new/$1"; then
		printf 'replaces %s\000' "$1"
	elif is_shared "$1" || { [ -h "$1" ] && [ -h "$new/$1" ]; }; then
		printf 'meets %s\000' "$1"
	else
		printf 'in-the-way %s\000' "$1"
	fi
}

# save keeps the folder's files that are to be replaced: as hard links, or from another disk as copies.
save() {
	# shellcheck disable=SC2016 # for the inner shell
	each_new name_replaced "$1" | xargs -0 sh -c '[ $# = 0 ] || { mkdir -p "$0" && ln "$@" "$0" 2>/dev/null; } ||
		{ for file; do [ ! -e "$0/${file##*/}" ] || rm -f "$0/${file##*/}"; done; cp -p "$@" "$0"; }' "$saved/$1"
}

name_replaced() { ! is_file "$1" || printf '%s\000' "$1"; }

move() {
	[ -w "$new/$1" ] || chmod u+w "$new/$1" || return
	# shellcheck disable=SC2016 # for the inner shell
	each_new name_moved "$1" | xargs -0 sh -c '[ $# = 0 ] || exec mv -f "$@" "$0"' "$1/"
}

# name_moved itself moves a read-only folder, which mv refuses.
name_moved() {
	if is_shared "$1"; then
		return
	elif is_folder "$new/$1" && [ ! -w "$new/$1" ] && chmod u+w "$new/$1" && mv "$new/$1" "$1"; then
		chmod u-w "$1"
	else
		# The mv of macOS refuses to replace a link with one that leads to the same file.
		[ ! -h "$1" ] || ! [ "$1" -ef "$new/$1" ] || rm -f "$1"
		printf '%s\000' "$new/$1"
	fi
}

# A name that is met, and that the folder does not have, is another's in a different case or Unicode form.
verdict=$(walk survey . | tr '\n\000' '?\n' | awk '
	{ path = substr($0, length($1) + 2) }
	$1 == "has" { has[path]; next }
	$1 == "unwritable" || $1 == "in-the-way" { if (!stop) stop = $0; next }
	!(path in has) { if (!stop) stop = "namesake " path }
	$1 == "replaces" { replaced++ }
	END { print (stop ? stop : "go " (replaced + 0)) }') || exit
[ "${verdict%% *}" = go ] || fail "${verdict%% *}" "${verdict#* }"

kept=${XDG_DATA_HOME:-$HOME/.local/share}/dl/replaced.v1 saved=''
if [ "$verdict" = "go 0" ]; then
	kept=''
elif { mkdir -p "$kept" && saved=$(mktemp -d "$kept/$(date +%Y-%m-%d).XXXXXX") && walk save .; } 2>/dev/null; then
	printf '%s\n' "replaced ${verdict#go } $saved"
else
	# The home is full or read-only, so they stay on their own disk.
	[ -z "$saved" ] || rm -rf "$saved"
	beside=$(hidden_folder) || exit
	kept='' saved=$PWD/${beside#./}/replaced.v1
	why=$(walk save . 2>&1) || { rm -rf "$beside"; fail unsaved "$why"; }
	printf '%s\n' "beside ${verdict#go } $saved"
fi
why=$(walk move . 2>&1) || fail move "$why"
echo over

# Other hidden folders here go after 14 days.
set -- ./.dl-cp.????????
[ $# = 1 ] || find "$@" -prune -type d -mtime +13 -exec rm -rf {} + 2>/dev/null

# The files of earlier copies go after 14 days, or once the newer ones take over 1 GiB.
[ -z "$kept" ] || (
	cd "$kept" || exit
	# shellcheck disable=SC2011 # these names are dl's own
	{
		find . -mindepth 1 -maxdepth 1 -mtime +13
		ls -t | xargs du -sk | awk -v last="${saved##*/}" '(sum += $1) > 1048576 && $2 != last { print $2 }'
	} | xargs rm -rf
) 2>/dev/null || :
