# The job that makes or updates a copy. It answers with the copy's state, and then
# reads its orders, so that dl can take its own snapshot meanwhile.

# receive REPOSITORY NAME PLACE SUBDIRECTORY
receive() {
	locate_copy "$@"
	subdirectory=$4 scratch=''
	download_no_lfs
	if has_copy; then
		enter_copy
		take_snapshot "${sent:?}"
		report_snapshot
		say "have ${now:?}"
		cat "${own:?}/settings" "$own/partial" "$own/stocked" "$own/default.v1" 2>/dev/null
		[ ! -f "$own/carried.sum" ] || ! has_all_carried || cat "$own/carried.sum"
		[ -d "./$subdirectory" ] || mkdir -p "./$subdirectory" 2>/dev/null
		describe_history "${gitdir:?}"
	elif [ -d "${store:?}/refs" ]; then
		gather_from_copies
		describe_history "$store"
	fi
	describe_disk "${scratch:-$copies}"
	say over
	read_orders || return 0
	if [ -z "$token" ]; then take_pack "$gitdir" && finish_refs; elif has_copy; then update_copy; else make_copy; fi
	[ -d "$copy/$subdirectory" ] || mkdir -p "$copy/$subdirectory" 2>/dev/null
	say "dir $copy"
	say over
}

# describe_history GITDIR answers with recent commits that dl may have too, and with
# those at which the history ends.
describe_history() {
	git --git-dir="$1" rev-list --max-count=64 --glob='refs/dl/*' --remotes | LC_ALL=C sed 's/^/have /'
	[ ! -f "$1/shallow" ] || LC_ALL=C sed 's/^/shallow /' "$1/shallow"
}

# describe_disk FOLDER answers with the differences between names that a disk ignores. The folder need not exist yet.
describe_disk() {
	probe=$1
	until [ -d "$probe/" ] || [ "$probe" = "${probe%/*}" ]; do probe=${probe%/*}; done
	probe=$probe/.dl-probe.$$ composed=$(printf '\303\251')
	true >"$probe.a$composed" || return 0
	[ ! -e "$probe.A$composed" ] || say folds-case
	[ ! -e "$probe.ae$(printf '\314\201')" ] || say folds-form
	[ -n "$scratch" ] || rm -f "$probe.a$composed"
} 2>/dev/null

# gather_from_copies gives the store what was sent to the other copies after they were made.
gather_from_copies() {
	for other in "${copies:?}"/*; do
		other=$other${submodule:+/$submodule}
		[ -f "$other/.git/dl.v1/sent" ] || continue
		read -r _ id _ <"$other/.git/dl.v1/sent"
		git --git-dir="$store" cat-file -e "$id" ||
			plain_git --git-dir="$store" -c gc.auto=0 -c maintenance.auto=false -c protocol.file.allow=always \
				fetch --quiet --no-tags --update-shallow "$other/.git" "+refs/dl/sent:refs/dl/$id"
	done </dev/null >/dev/null 2>&1
}

# read_orders reads up to the line that precedes the pack, and fails if there is none.
# Delivery.write, in receive.go, lists the lines.
read_orders() {
	format='' default='' shallow='' refs='' settings='' excludes='' partial='' promises='' patterns='' stocked='' pointers=''
	while IFS= read -r line; do
		text=${line#* }
		case ${line%% *} in
		(snapshot) to=${text%% *} to_branch=${text#* } ;;
		(given) given=$text ;;
		(from) found=$text ;;
		(token) token=$text ;;
		(default-branch) default=$text ;;
		(format) format=$text ;;
		(shallow) shallow="$shallow $text" ;;
		(refs) refs=$(read_bytes "$text") || return ;;
		(leave) leave=${scratch:?}/leave && say "$text" >>"$leave" ;;
		(partial) partial=$text ;;
		(promise) promises=$promises$text$newline ;;
		(sparse) patterns=$patterns$text$newline ;;
		(pointers) pointers=yes ;;
		(stocked) stocked=$text ;;
		(exclude) excludes=$excludes$text$newline ;;
		(settings | user | replace | add | remote | default | active | upstream) settings=$settings$line$newline ;;
		(pack) count=$text && return ;;
		esac
	done
	return 1
}

# read_bytes COUNT copies exactly that much of stdin, which must have no line break in it.
# The shell's read takes one byte at a time, and head may take too many.
read_bytes() (
	LC_ALL=C left=$1
	while [ "$left" -gt 0 ]; do
		part=$(dd bs="$left" count=1 2>/dev/null) && [ -n "$part" ] || exit
		printf %s "$part"
		left=$((left - ${#part}))
	done
)

# list_refs prints each ref that was sent as an id and a name.
list_refs() { printf %s "$refs" | LC_ALL=C tr : '\n'; }

update_copy() {
	prepare_lfs
	# The files that leave a sparse checkout go before the landing, since their new versions may be nowhere. Those that enter it come after.
	if become_partial; then apply_patterns 2>/dev/null; else patterns=''; fi
	# dl may have merged with a later snapshot than this job's.
	if [ "$found" != "$now ${branch?}" ]; then
		now=${found%% *} branch=${found#* }
		head=$(git rev-parse --quiet --verify "$now~2")
		staged=$(tree_of "$now~") || exit
	fi
	if [ "$to $to_branch" = "$found" ]; then
		take_pack "$gitdir"
		lock "$own/landing.lock" && on_close=release_checkout || exit
		write_landing "$to" "$to_branch" "$token"
	else
		take_pack "$gitdir"
		[ "$to_branch" = "$branch" ] || check_branch
		hold_checkout
		read -r _ latest _ <"$own/sent"
		[ "$latest" = "$sent" ] || fail changed "it changed meanwhile"
		obstacles=adopt
		land "$to" "$to_branch" "$token"
		[ ! -e "$own/racy" ] || refresh_index
	fi
	finish_landing
	release_checkout
	apply_patterns || exit
	[ -z "$stocked$pointers" ] || fill_in_pointers
	note_contents
}

# refresh_index rewrites the index of a new copy. Until then git reads most files at each look, since they are as new as that.
refresh_index() {
	copy_index next
	with_index next update-index -q --refresh >/dev/null
	mv "$scratch/next" "$gitdir/index" && rm "$own/racy"
}

# check_branch fails if the branch that the copy is to switch to has commits of its own there.
check_branch() {
	[ -n "$to_branch" ] && has "refs/heads/$to_branch" || return 0
	[ -z "$(git rev-list --max-count=1 "refs/heads/$to_branch" --not "$to" --glob='refs/dl/*' --remotes --)" ] ||
		fail branch "$to_branch"
}

# make_copy builds the copy under another name, so that it exists whole or not at all.
make_copy() {
	if [ "$format" = sha256 ]; then
		version=$(git version) && version=${version#git version }
		case $version in (1.* | 2.?.* | 2.1?.* | 2.2[0-8].*) fail no-sha256 "$version" ;; esac
	fi
	make_copies_folder
	borrowed=../../../.objects/objects
	# git mv and git submodule move a submodule's git folder, which would break a relative path.
	[ -z "$submodule" ] || { check_gitlink && borrowed=$store/objects; }
	export GIT_DEFAULT_HASH="${format:-sha1}"
	# The copies borrow any object in the store, so git must never delete one.
	if [ ! -d "$store/refs/dl" ]; then
		git init --quiet --bare --template= "$store" &&
			git --git-dir="$store" config gc.pruneExpire never || exit
	fi
	take_pack "$store"
	plain_git --git-dir="$store" update-ref "refs/dl/$to" "$to" || exit

	for unfinished in "$copies"/.new.*; do
		[ ! -d "$unfinished" ] || kill -0 "${unfinished##*.}" 2>/dev/null || rm -rf "$unfinished"
	done
	git -c init.defaultBranch=main init --quiet "$copies/.new.$$" && cd "$copies/.new.$$" || exit
	say "$borrowed" >.git/objects/info/alternates || exit
	[ ! -f "$store/shallow" ] || cp "$store/shallow" .git/shallow || exit
	# A file for each ref would take most of the time. pack-refs sorts and checks the list.
	if [ -n "$refs" ] && [ ! -d .git/reftable ]; then
		list_refs >.git/packed-refs && plain_git pack-refs && refs='' || exit
	fi
	open_checkout "$PWD/.git"
	mkdir "$own" && : >"$own/racy" || exit
	prepare_lfs
	if become_partial && [ -n "$patterns" ]; then
		# Only a landing writes an uncommitted file that lies outside the patterns.
		head=$(git rev-parse --quiet --verify "$to~2") && land_in_empty "$(seal "$head" "$head^{tree}" "$head^{tree}")" "$to_branch" "$token"
		take_snapshot
		land "$to" "$to_branch" "$token"
	else
		land_in_empty "$to" "$to_branch" "$token"
	fi
	finish_landing
	[ -z "$pointers" ] || fill_in_pointers
	note_contents
	rm -rf "${scratch:?}"
	cd "$copies" || exit
	[ -z "$submodule" ] || rmdir "$copy" || exit
	[ ! -e "$copy" ] || fail changed "it changed meanwhile"
	mv ".new.$$" "$copy" || exit
}

# check_gitlink fails unless the superproject's copy has this submodule, and an empty folder for it.
check_gitlink() {
	entry=$(GIT_CEILING_DIRECTORIES=$copies git -C "${copy%/*}" --literal-pathspecs ls-files --stage -- "${copy##*/}" 2>/dev/null)
	if [ "${entry%% *}" != 160000 ] || [ -h "$copy" ] || ! mkdir -p "$copy"; then fail no-copy "it is no submodule there"; fi
	[ -z "$(ls -A "$copy")" ] || fail in-the-way "what is in its folder"
}

# take_pack GITDIR stores the pack on stdin. Like git fetch, it unpacks a small one.
take_pack() {
	if [ -n "$partial" ] && [ "$count" != 0 ]; then
		# git allows an object to be missing only if such a pack names it.
		git --git-dir="$1" index-pack --stdin --promisor >/dev/null
	elif [ "$count" -lt 100 ]; then
		git --git-dir="$1" unpack-objects -q
	else
		git --git-dir="$1" index-pack --stdin --fix-thin >/dev/null
	fi || exit
	for id in $shallow; do
		LC_ALL=C grep -qsxF "$id" "$1/shallow" || ! git --git-dir="$1" cat-file -e "$id" 2>/dev/null || say "$id" >>"$1/shallow"
	done
}

# finish_landing turns the record of the landing into that of what was last sent.
finish_landing() {
	remember sent "${given%% *}"
	mv "$own/landing" "$own/sent" || exit
	finish_refs
}

# finish_refs carries out the orders that change no file.
finish_refs() {
	[ -z "$default" ] || move_default "${default%% *}" "${default#* }"
	[ -z "$refs" ] || list_refs | LC_ALL=C awk '{ print "update", $2, $1 }' | plain_git update-ref --stdin 2>/dev/null ||
		say "note the tags and the remotes' branches could not be updated there"
	[ -z "$settings" ] || apply_settings
}

# note_contents records the digests of what the copy has been given besides the snapshot.
note_contents() {
	[ -z "$partial" ] || say "partial $partial" >"$own/partial"
	[ -z "$stocked" ] || { say "stocked $stocked" >"$own/stocked" && rm -f "$store/lfs/$stocked"; }
}

# move_default COMMIT BRANCH moves the user's default branch, unless it has commits that were made
# here or is checked out. If it has just been sent, the landing has seen to it.
move_default() {
	if [ -z "$token" ] || [ "$2" != "$to_branch" ]; then
		[ -z "$(git rev-list --max-count=1 --ignore-missing "refs/heads/$2" --not "$1" refs/dl/default --)" ] &&
			plain_git branch --quiet --force --no-track -- "$2" "$1" 2>/dev/null || return 0
	fi
	plain_git update-ref --create-reflog refs/dl/default "$1" && say "default $*" >"$own/default.v1"
}

# apply_settings gives the copy the user's name, remotes and rules for ignoring files.
apply_settings() {
	mkdir -p "$gitdir/info"
	{
		LC_ALL=C sed '/^# dl: from your machine$/,/^# dl: end$/d' "$gitdir/info/exclude" 2>/dev/null
		printf '%s\n%s%s\n' '# dl: from your machine' "$excludes" '# dl: end'
	} >"$scratch/exclude" && mv "$scratch/exclude" "$gitdir/info/exclude" || exit
	# dl.remote and dl.replaced list the remotes and the keys that the last settings had, so that those go which are gone here.
	for name in $(git config --local --get-all dl.remote); do
		case $newline$settings in (*"${newline}remote $name "*) ;; (*) git config --remove-section "remote.$name" 2>/dev/null ;; esac
	done
	for key in $(git config --local --get-all dl.replaced) dl.replaced dl.remote; do git config --unset-all "$key"; done
	printf %s "$settings" | while read -r kind name value; do
		case $kind in
		(user) git config --global --includes "user.$name" >/dev/null || git config --system "user.$name" >/dev/null 2>&1 || git config "user.$name" "$value" ;;
		(replace) git config --unset-all "$name"; git config --add dl.replaced "$name" ;;
		(add) git config --add "$name" "$value" ;;
		(remote) git config --add dl.remote "$name" && git config "remote.$name.url" "$value" && { git config "remote.$name.fetch" >/dev/null || git config "remote.$name.fetch" "+refs/heads/*:refs/remotes/$name/*"; } ;;
		(default) plain_git symbolic-ref "refs/remotes/$name/HEAD" "$value" ;;
		(active) git config "submodule.$name${value:+ $value}.active" true ;;
		(upstream) git config "branch.$to_branch.remote" "$name" && git config "branch.$to_branch.merge" "$value" ;;
		(settings) say "settings $name" >"$own/settings" ;;
		esac </dev/null || exit
	done || exit
}
