# Where dl's worktree for a branch is, and what state it is in.

# locate BRANCH FOLDER PLACE locks the repository for the rest of the job. It sets
# branch, common (the git folder), root (the folder of dl's worktrees) and tree.
locate() {
	branch=$1
	require_repository
	common=$(cd "$common" && pwd -P) || exit
	# A FOLDER that is a whole path may date from before the repository was moved.
	case $2 in (/*) root=${2%/*} ;; (*) choose_root "$3" ;; esac
	[ "$3" = nested ] || (umask 077 && mkdir -p "${root%/*}") || exit
	lock "$common/dl.lock" || exit
	trap 'rmdir "$root" 2>/dev/null; rm -f "$common/dl.lock"' EXIT
	trap 'exit 1' HUP INT PIPE QUIT TERM
	mkdir -p "$root" && root=$(cd "$root" && pwd -P) || exit
	[ "$3" != nested ] || [ -e "$root/.gitignore" ] || say '*' >"$root/.gitignore"
	tree=$root/${2##*/}
}

# require_repository sets common, or fails if the job does not run in a repository.
require_repository() {
	common=$(git rev-parse --git-common-dir 2>/dev/null) && return
	why=$(LC_ALL=C git rev-parse --git-common-dir 2>&1)
	case $why in (*"not a git repository"*) fail no-repository "${why#fatal: }" ;; esac
	say "$why" >&2
	exit 1
}

registered() { git worktree list --porcelain | LC_ALL=C grep -qxF "worktree $tree"; }

# disowned fails for a folder that git does not know as a worktree, as after the
# repository was deleted and cloned again.
disowned() { fail disowned "the repository no longer knows the worktree in $tree"; }

# checkout_of_branch prints where the branch is checked out, if anywhere.
checkout_of_branch() {
	git worktree list --porcelain | while IFS= read -r line; do
		case $line in
		("worktree "*) path=${line#* } ;;
		("branch refs/heads/$branch") say "$path" && break ;;
		esac
	done
}

# follow_rename moves tree to another of dl's worktrees if the branch has none of
# its own and is checked out there, as after git branch -m.
follow_rename() {
	if registered || [ -e "$tree" ]; then return; fi
	other=$(checkout_of_branch)
	[ "${other%/*}" != "$root" ] || tree=$other
}

# find_folder is the job that answers with the folder that a removal would delete.
find_folder() {
	locate "$@"
	follow_rename
	say "dir $tree"
}

# restore_files completes a checkout that was cut short, which shows in that git
# never wrote the index. Someone may have worked there since, so a file is only
# replaced if it holds just the start of what belongs in it.
restore_files() (
	cd "$tree" && gitdir=$(git rev-parse --absolute-git-dir) || exit
	[ ! -s "$gitdir/index" ] || return 0
	if [ -e "$gitdir/index.lock" ] && (cd / && users_of "$tree") | LC_ALL=C grep -q '^user [0-9]* git$'; then
		fail busy "git is still checking out $tree"
	fi
	# The index is put in place last, so that this too can be cut short.
	export GIT_INDEX_FILE="$gitdir/dl-index"
	rm -f "$gitdir/index.lock" "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"
	git read-tree HEAD || exit
	git update-index -q --refresh >/dev/null
	git -c core.quotePath=false diff-files --name-only --diff-filter=M | while IFS= read -r file; do
		if [ ! -f "$file" ] || [ -h "$file" ]; then continue; fi
		size=$(($(wc -c <"$file")))
		if [ "$size" = 0 ] || git cat-file --filters ":0:$file" | head -c "$size" | cmp -s - "./$file"; then
			rm -f "./$file"
		fi
	done
	git ls-files -z --deleted | git checkout-index --index -z --stdin && mv "$GIT_INDEX_FILE" "$gitdir/index"
)
