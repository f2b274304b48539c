# Git LFS objects on their way to a copy. They arrive in $store/lfs/objects, and each copy gets links to those
# that it needs. So none is sent twice, and git lfs prune in one copy takes nothing from another.

# stock_lfs REPOSITORY NAME PLACE DIGEST is the job that reads paths in a store, up to an empty line, and answers
# with the sizes of those that are here. If another line follows, so does a tar of the rest.
stock_lfs() {
	git lfs version >/dev/null 2>&1 || fail no-lfs "git-lfs is not installed there"
	locate_copy "$@"
	make_copies_folder
	mkdir -p "${store:?}/lfs/objects" && cd "$store/lfs/objects" || exit
	while read -r path && [ -n "$path" ]; do say "$path"; done >"../$4" || exit
	while read -r path; do
		for other in "${copies:?}"/*/"${submodule:-.}"/.git/lfs/objects/"$path"; do [ ! -f "$other" ] || link_object "$other" "$path"; done
		[ ! -f "$path" ] || say "$path"
	done <"../$4" | xargs wc -c /dev/null | LC_ALL=C sed 's/^ */size /'
	say over
	read -r _ || return 0
	tar -xmof - && say over
}

# link_object FILE PATH gives a file that path too, unless it is taken.
link_object() {
	[ -f "$2" ] || { mkdir -p "${2%/*}" && { ln "$1" "$2" 2>/dev/null || { cp "$1" "$2.$$" && mv "$2.$$" "$2"; }; }; }
}

# link_lfs sets up Git LFS in the copy in the current directory, with the objects that stock_lfs has listed under $stocked.
link_lfs() {
	[ -n "${stocked?}" ] || return 0
	git lfs install --local --skip-repo --force >/dev/null && storage=$(git config lfs.storage || say lfs) || exit
	(
		cd "${gitdir:?}" && mkdir -p "$storage/objects" && cd "$storage/objects" || exit
		while read -r path; do link_object "$store/lfs/objects/$path" "$path" || exit; done <"$store/lfs/$stocked"
	) || exit
}

# download_no_lfs has git-lfs write the content of each file that it has, and leave a pointer for any other.
download_no_lfs() {
	unset GIT_LFS_SKIP_SMUDGE
	export GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }'lfs.url=file:///dev/null' 'lfs.skipdownloaderrors=true' 'lfs.fetchinclude=' 'lfs.fetchexclude='"
}

# prepare_lfs comes before a landing. git-lfs takes a tenth of a second to give up on each object that
# it lacks, so if there are any, it writes only pointers, and fill_in_pointers does the rest.
prepare_lfs() {
	link_lfs
	[ -n "${pointers?}" ] || return 0
	export GIT_LFS_SKIP_SMUDGE=1
	# If the job is killed before it has filled them in, the next send must not find the copy complete.
	[ ! -f "${own:?}/stocked" ] || { read -r _ before <"$own/stocked" && stocked=${stocked:-$before} && rm "$own/stocked"; }
}

# fill_in_pointers replaces each pointer on disk whose content the copy has. git lfs checkout would bring back
# deleted files too. git takes a file of another size for edited, so it is made to forget the sizes.
fill_in_pointers() {
	objects=$(enter_lfs_store && pwd) || return 0
	# shellcheck disable=SC2016 # for the inner shells
	git ls-files -z --cached --others --exclude-standard ':(attr:filter=lfs)' | objects=$objects whole=${scratch:?}/whole xargs -0 sh -c '
		for path; do shift; [ ! -f "$path" ] || set -- "$@" "./$path"; done
		[ $# = 0 ] || find "$@" -prune -type f -size -3 -exec sh -c "$0" sh {} +' '
		for path; do
			shift
			{ read -r first _ && read -r key id; } <"$path" && [ "$first $key" = "version oid" ] && id=${id#sha256:} || continue
			case $id in (*[!0-9a-f]*) continue ;; esac
			rest=${id#??}
			object=$objects/${id%"$rest"}/${rest%"${rest#??}"}/$id
			[ -f "$object" ] || continue
			cp "$path" "$whole" && cat "$object" >"$whole" && mv "$whole" "$path" || exit
			set -- "$@" "$path"
		done
		[ $# = 0 ] || git --literal-pathspecs ls-files -z --stage -- "$@" | git update-index -z --index-info' || exit
	# Otherwise each look at the copy would read those files again.
	plain_git update-index -q --refresh >/dev/null || :
}
