# Where a workspace keeps the copies of a repository, and what they record.
# copy.go describes the layout.

# locate_copy REPOSITORY NAME PLACE sets copies (the folder of all the repository's
# copies), store (the objects that they share), copy, and submodule (its path, if the copy is of one).
locate_copy() {
	if [ "$3" = nested ]; then
		home=$(pwd -P)/.dl-worktrees
	else
		home=${XDG_DATA_HOME:-$HOME/.local/share}/dl
	fi
	place=$3 copies=$home/copies.v1/$1
	[ ! -d "$copies" ] || copies=$(cd "$copies" && pwd -P) || exit
	store=$copies/.objects copy=$copies/$2 submodule=''
	case $2 in (*/*) submodule=${2#*/} && store=$store/modules/$(say "$submodule" | cksum | LC_ALL=C tr -c '0-9\n' -) ;; esac
	# A damaged copy must not pass for a repository further up.
	export GIT_CEILING_DIRECTORIES="${copy%/*}"
}

# has_copy allows for the empty folder of a submodule that is not checked out.
has_copy() { [ -e "$copy${submodule:+/.git}" ]; }

# make_copies_folder makes the folder $copies, which only the account can read.
make_copies_folder() {
	mkdir -p "$home" || exit
	[ "$place" != nested ] || [ -e "$home/.gitignore" ] || say '*' >"$home/.gitignore"
	(umask 077 && mkdir -p "$copies") || exit
	locate_copy "${copies##*/}" "${copy#"$copies"/}" "$place"
}

# enter_copy opens the copy, which must exist, and answers with what it was last sent.
enter_copy() {
	has_copy || fail no-copy "there is none"
	cd -P "$copy" && gitdir=$copy/.git || exit
	[ -z "$submodule" ] || enter_submodule
	[ -f "$gitdir/dl.v1/sent" ] || fail damaged "$copy has lost its git folder"
	open_checkout "$gitdir"
	recover
	say "dir $copy"
	read -r _ sent _ <"${own:?}/sent"
	cat "$own/sent"
	report_stash
}

# open_copy REPOSITORY NAME PLACE SUBDIRECTORY is the job that readies a copy for a launch which sends nothing.
open_copy() {
	locate_copy "$@"
	enter_copy
	mkdir -p "./$4" 2>/dev/null || :
}

# enter_submodule sets gitdir, which git submodule may have moved. A submodule that git has checked out
# there becomes a copy that was sent an empty snapshot.
enter_submodule() {
	[ "$PWD" = "$copy" ] || fail no-copy "a link is in its place"
	gitdir=$(git rev-parse --resolve-git-dir "$gitdir") || exit
	[ ! -f "$gitdir/dl.v1/sent" ] || return 0
	empty=$(tree_of '') && sent=$(seal '' "$empty" "$empty") && mkdir -p "$gitdir/dl.v1" || exit
	printf '%s\n' "sent $sent " "token $$.$(date +%s)" >"$gitdir/dl.v1/sent" || exit
}

# remember REF SNAPSHOT points refs/dl/REF at a snapshot that the user's machine has. If
# the one before had commits that this one lacks, it keeps a ref too, so that they
# still count as saved. The ref's log has the older snapshots.
remember() {
	if old=$(git rev-parse --quiet --verify "refs/dl/$1~2") && ! git merge-base --is-ancestor "$old" "$2"; then
		plain_git update-ref "refs/dl/kept/$old" "$old" || exit
	fi
	plain_git update-ref --create-reflog "refs/dl/$1" "$2" || exit
}

# note_pulled REPOSITORY NAME PLACE SNAPSHOT is the job that records a pull.
note_pulled() {
	locate_copy "$@"
	cd "$copy" && remember pulled "$4"
}

# find_copy REPOSITORY NAME PLACE is the job that answers with a copy's folder.
find_copy() {
	locate_copy "$@"
	say "dir $copy"
}

# has_all_carried fails if a carried file has gone from the copy, as after git clean -x.
has_all_carried() (
	# shellcheck disable=SC2016 # for the inner shell
	cd "${own:?}/carried" && find . ! -type d -exec sh -c 'for file; do [ -e "$0/$file" ] || [ -h "$0/$file" ] || exit; done' "$copy" {} +
) 2>/dev/null
