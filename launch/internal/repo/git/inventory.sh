# shellcheck disable=SC2030,SC2031 # a subshell makes copy local, on purpose
# What a copy's git folder holds besides its snapshot: refs and Git LFS objects.

# take_inventory sets inventory to those lines of an answer, and digest to their hash.
# It leaves out an LFS store that lies elsewhere, which outlives the copy.
take_inventory() {
	inventory=$(
		cd "$copy" || exit
		refs=$(git for-each-ref --format='ref %(objectname) %(refname) %(upstream)%(if)%(HEAD)%(then) current%(end)') || exit
		say "$refs" | LC_ALL=C sed '/ current$/d; /^ref [0-9a-f]* refs\/dl\//d; /^ref [0-9a-f]* refs\/remotes\//d'
		if enter_lfs_store && is_under "$PWD" "$copy"; then
			objects=$(find . -type f) || exit
			say "$objects" | LC_ALL=C sed 's|.*/|lfs |' | LC_ALL=C sort
		fi
	) && digest=$(say "$inventory" | git -C "$copy" hash-object --stdin) || exit
}

# has_saved_inventory succeeds in a submodule's copy whose inventory is as the user's machine has saved it.
has_saved_inventory() (
	[ -z "${judging-}" ] || exec test -f .git/dl.v1/sent
	[ -z "${GIT_DIR-}" ] && [ -f .git/dl.v1/inventory.sum ] && read -r known <.git/dl.v1/inventory.sum || exit
	copy=$PWD && take_inventory && [ "$digest" = "$known" ]
)

# remove_saved_copy REPOSITORY NAME PLACE DIGEST COMMITS is remove_copy for a copy whose inventory
# is saved, with these commits. If the inventory has changed since, the job answers with it instead.
# A submodule's copy goes only with the superproject's, so the job just records that it is saved.
remove_saved_copy() {
	locate_copy "$@"
	has_copy || fail no-copy "there is none"
	# Wait for the processes first, since one that is about to end may still add to the inventory.
	[ -n "$submodule${judging-}" ] || ! users=$(in_use "$copy") || { say "$users" && return; }
	take_inventory
	if [ "$digest" != "$4" ]; then
		printf '%s\n' "dir $copy" "$inventory" "inventory $digest"
		return
	fi
	vouched=${judging:+$5}
	[ -n "$judging" ] || for commit in $5; do plain_git -C "$copy" update-ref "refs/dl/kept/$commit" "$commit" || exit; done
	if [ -n "$submodule" ]; then
		[ -n "$judging" ] || [ ! -d "$copy/.git/dl.v1" ] || say "$digest" >"$copy/.git/dl.v1/inventory.sum"
	else
		is_saved_inside=has_saved_inventory
		remove_copy "$1" "$2" "$3"
	fi
}
