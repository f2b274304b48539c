# shellcheck disable=SC2030,SC2031 # subshells make variables local, on purpose
# Which files a removal must keep: all that are on disk, less those that are shown to
# be of no loss. It is for a folder in which unsaved.sh has found no work, so that the
# commits there are saved. If git fails here, fewer files are shown, and more are kept.
#
# A list has one path on each line, with the byte 1 for a line break in a name.

# caches are the names of folders that tools make again.
caches='node_modules|__pycache__|\.venv|\.tox|\.next|\.turbo'

# files_to_keep FOLDER prints that list, with paths from FOLDER.
files_to_keep() (
	cd -P "$1" && lists=$(mktemp -d) || exit
	trap 'rm -rf "$lists"' EXIT
	export LC_ALL=C
	find . \( -type f -o -type l \) -print0 >"$lists/found" && as_lines <"$lists/found" >"$lists/files" || exit
	sed -n -e 's|/\.git$||p' -e 's|/\.git/HEAD$||p' "$lists/files" | while IFS= read -r dir; do
		! is_checkout "$dir" || say "$dir"
	done >"$lists/checkouts"
	{
		sed 's|$|/.git|' "$lists/checkouts"
		sed -n 's|\(/.*\)/CACHEDIR\.TAG$|\1|p' "$lists/files"
		caches=$caches awk 'match($0, "/(" ENVIRON["caches"] ")/") { print substr($0, 1, RSTART + RLENGTH - 2) }' "$lists/files" | uniq
		# These are dl's own: a rule, the trash, and the objects that copies share.
		grep -E '/\.dl-worktrees/(\.gitignore$|(copies\.v1/[^/]*/)?\.(removed|objects)/)' "$lists/files"
	} | drop_from_list files || exit
	while IFS= read -r dir; do
		saved_files "$dir" </dev/null | prefixed "$dir/"
	done <"$lists/checkouts" | drop_from_list files || exit
	sed 's|^\./||' "$lists/files"
)

as_lines() { LC_ALL=C tr '\n\000' '\001\n'; }

prefixed() { prefix=$1 LC_ALL=C awk '{ print ENVIRON["prefix"] $0 }'; }

# drop_from_list LIST takes the paths on stdin out of a list, and all that is under them. The
# files that a landing has replaced in a copy do not go with its git folder.
drop_from_list() {
	awk '!listed { gone[$0] = 1; next }
		$0 in gone { next }
		!/(^|\/)\.git\/dl\.v1\/saved\.v1\// { path = $0; while (sub(/\/[^\/]*$/, "", path)) if (path in gone) next }
		{ print }
	' - listed=1 "$lists/$1" >"$lists/$1.new" && mv "$lists/$1.new" "$lists/$1"
}

# saved_files CHECKOUT prints those of its files whose very bytes can be had elsewhere.
saved_files() (
	cd "$1" || exit
	# git would misread the names that are left out here.
	prefix=$1/ awk 'index($0, ENVIRON["prefix"]) == 1 { print substr($0, length(ENVIRON["prefix"]) + 1) }' "$lists/files" |
		grep -v -e '^"' -e '[[:cntrl:]]' >"$lists/unproven"
	for proof in in_commits converted_by_git in_objects carried_unchanged; do
		[ -z "${orphan-}" ] || [ "$proof" != in_objects ] || break
		"$proof" >"$lists/proven" && cat "$lists/proven" && drop_from_list unproven <"$lists/proven" || exit
	done
)

# committed prints "ID<tab>PATH" for each unproven file that HEAD has, or what a copy was last sent or pulled as.
committed() {
	for tree in HEAD refs/dl/sent refs/dl/pulled; do git ls-tree -r -z "$tree" 2>/dev/null; done | as_lines |
		awk -F '\t' '!tree { unproven[$0] = 1; next } NF == 2 && $2 in unproven { split($1, entry, " "); print entry[3] "\t" $2 }' "$lists/unproven" tree=1 - | sort -u
}

# hashed [OPTION] prints "ID<tab>PATH" for each path on stdin.
hashed() {
	while IFS= read -r path; do
		if [ -h "$path" ]; then
			link=$(readlink "./$path") && id=$(printf %s "$link" | git hash-object --stdin) && printf '%s\t%s\n' "$id" "$path"
		else
			say "$path" >&3
		fi
	done 3>"$lists/regular"
	# shellcheck disable=SC2094 # both only read it
	read_git hash-object "$@" --stdin-paths <"$lists/regular" | paste - "$lists/regular"
}

# matching LIST [OPTION] prints the paths in a list of "ID<tab>PATH" whose files have that id.
matching() {
	list=$lists/$1
	shift
	cut -f 2 "$list" | sort -u | hashed "$@" | sort - "$list" | uniq -d | cut -f 2
}

in_commits() { committed >"$lists/blobs" && matching blobs --no-filters; }

# converted_by_git proves the files that git writes with other line ends, or takes from LFS. Any
# other filter may drop a part of the file, or keep it in the git folder, so it proves nothing.
converted_by_git() {
	committed >"$lists/blobs" || return
	cut -f 2 "$lists/blobs" | read_git check-attr --stdin filter | sed 's/.*: //' | paste - "$lists/blobs" | while IFS=$(printf '\t') read -r filter id path; do
		case $filter in
		(lfs) printf '%s\t%s\n' "$id" "$path" >&3 ;;
		(unspecified | unset) [ -h "$path" ] || ! read_git cat-file --filters --path="$path" "$id" | cmp -s - "./$path" || say "$path" ;;
		esac
	done 3>"$lists/pointers"
	matching pointers
}

# in_objects proves the files that a landing has replaced in a copy, and that the repository has too.
in_objects() {
	grep '^\.git/dl\.v1/saved\.v1/' "$lists/unproven" | hashed --no-filters | git cat-file --batch-check='%(objecttype) %(rest)' | sed -n 's/^blob //p'
}

# carried_unchanged proves the files that are as they came to a copy, or as in a worktree's main checkout.
carried_unchanged() {
	if [ -d .git ]; then
		from=.git/dl.v1/carried
	else
		[ -e "$(git rev-parse --git-dir)/commondir" ] && from=$(worktrees | sed 1q) && [ -e "$from/.git" ] || return 0
	fi
	while IFS= read -r path; do
		if [ -h "$path" ]; then
			[ "$(readlink "./$path")" = "$(readlink "$from/$path")" ]
		else
			[ -f "$from/$path" ] && ! [ "$from/$path" -ef "./$path" ] && cmp -s "$from/$path" "./$path"
		fi && say "$path"
	done <"$lists/unproven"
	return 0
}
