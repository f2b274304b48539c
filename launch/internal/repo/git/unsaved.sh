# shellcheck shell=sh
# shellcheck disable=SC2030,SC2031 # subshells make top and where local, on purpose
# shellcheck disable=SC2034 # unsaved_files.sh reads generated and generated_text
# Finds every checkout and repository that would go with a folder, and answers
# "unsaved KIND ITEM" for the work in them that exists nowhere else.

# top is the folder in question, and where is the part of it being looked at.
# The others are the fields of Survey in survey.go.
top='' where='' outside='' stays='' generated='' generated_text=''

# survey DIR OUTSIDE STAYS GENERATED TEXT is the job that looks through a whole repository.
survey() {
	outside=$2 stays=$3 generated=$4 generated_text=$5
	cd "${1:-.}" || exit
	# A damaged clone must not pass for a repository further up.
	[ -z "$1" ] || vet
	folder=$(git rev-parse --show-toplevel) && folder=$(cd "$folder" && pwd -P) && cd / || exit
	if [ -z "$outside" ]; then
		# devpod's own processes work in the main checkout, so they prove nothing.
		lasting_users_of "$folder/.dl-worktrees"
	else
		lasting_users_of "$folder"
	fi
	if [ -n "$stays" ]; then
		cd "$folder" && top=$folder && worktrees_work
		return
	fi
	# Its git folder is elsewhere if it is a submodule or a linked worktree.
	[ -d "$folder/.git" ] || (cd "$folder" && top=$folder && repository_work) || exit
	folder_work "$folder"
}

# folder_work FOLDER looks at a checkout and at every repository inside it, whether
# git ignores it or not.
folder_work() (
	cd -P "$1" || exit
	top=$PWD
	checkout_work . || exit
	found=$(find . -name .git -prune -print -o -name HEAD -type f -print) || exit
	say "$found" | while IFS= read -r path; do
		case $path in
		(./.git) ;;
		(./*/.git)
			# Some tools leave an empty .git, only to stop git from looking further up.
			if [ -d "$path/objects" ] || { [ -f "$path" ] && [ -s "$path" ]; }; then checkout_work "${path%/*}" || exit; fi
			;;
		(./*/HEAD) bare_work "${path%/*}" || exit ;;
		(*) fail damaged "cannot look into a folder whose name has a line break: $path" ;;
		esac
	done
)

# checkout_work DIR looks at one checkout, and at what its git folder holds.
checkout_work() (
	cd -P "$1" || exit
	[ "$PWD" = "$top" ] || where=${PWD#"$top"/}
	vet
	gitdir=$(git rev-parse --absolute-git-dir) && modules=$(submodules) || exit
	operations "$gitdir"
	is_saved_copy "$gitdir" || changed_files
	hidden_edits || exit
	say "$modules" | while IFS= read -r module; do
		case $module in (\"*) fail damaged "cannot look into the submodule $module" ;; esac
		if [ ! -d "$module" ] || [ -h "$module" ]; then
			continue
		elif [ ! -e "$module/.git/HEAD" ] && { [ ! -f "$module/.git" ] || [ ! -s "$module/.git" ]; }; then
			stray_files "$module"
		elif [ -n "$stays" ]; then
			# Otherwise folder_work finds it.
			checkout_work "./$module" || exit
		fi
	done || exit
	if [ -n "$stays" ]; then
		# Its branch stays with the repository.
		git symbolic-ref --quiet HEAD >/dev/null || worktree_commits
		return
	elif [ -d .git ]; then
		repository_work
	elif [ -e "$gitdir/commondir" ]; then
		worktree_commits
	fi
	modules_work "$gitdir"
)

# is_saved_copy GITDIR succeeds for a copy that is just as it was sent or last pulled.
is_saved_copy() (
	[ -z "$outside" ] && [ -f "$1/dl.v1/sent" ] || exit
	read -r _ sent _ <"$1/dl.v1/sent"
	open_checkout "$1"
	take_snapshot "$sent"
	[ "${now:?}" = "$sent" ] || [ "$now" = "$(git rev-parse --quiet --verify refs/dl/pulled)" ]
) >/dev/null 2>&1

# modules_work GITDIR looks at the repositories of a checkout's submodules, which
# are kept in its git folder even once they are no longer checked out.
modules_work() {
	[ -d "$1/modules" ] || return 0
	heads=$(find "$1/modules" -type f -name HEAD) || exit
	say "$heads" | while IFS= read -r head; do
		[ -d "${head%/*}/objects" ] || continue
		name=${head#"$1"/modules/}
		git_folder_work "${head%/*}" "${where:+$where/}${name%/*}" || exit
	done
}

# vanished_work FOLDER looks at what git still keeps of a worktree whose folder
# was moved or deleted by hand. It runs in the repository's git folder.
vanished_work() (
	top=$1
	record=$(grep -lxF "$1/.git" worktrees/*/gitdir) || return 0
	export GIT_DIR="$PWD/${record%/*}"
	operations "$GIT_DIR"
	found=$(commits HEAD --not --remotes --branches) || exit
	say "$found" | report commits
	modules_work "$GIT_DIR"
)

# bare_work DIR looks at a folder that may be a bare repository. One that git
# tracks is a fixture, and one with a remote and no worktree is some tool's cache.
bare_work() {
	[ -d "$1/objects" ] && [ -d "$1/refs" ] || return 0
	[ -z "$(read_git --literal-pathspecs ls-files -- "$1/HEAD")" ] || return 0
	if [ ! -d "$1/worktrees" ] && [ "$(git config --file "$1/config" core.bare)" = true ] &&
		git config --file "$1/config" --get-regexp '^remote\.' >/dev/null; then
		return 0
	fi
	git_folder_work "$PWD/$1" "${1#./}"
}

# git_folder_work GITDIR NAME looks at a repository that may have no checkout.
git_folder_work() (
	export GIT_DIR="$1" GIT_WORK_TREE="$PWD"
	where=$2
	vet_config
	operations "$1"
	repository_work
)

# repository_work looks at the commits of a repository, and at its worktrees in
# other places, which are of no use without it.
repository_work() {
	repository_commits
	worktrees_work
}

# worktrees_work looks at the linked worktrees that folder_work does not find.
worktrees_work() {
	list=$(worktrees) || exit
	say "$list" | sed 1d | while IFS= read -r path; do
		unset GIT_DIR GIT_WORK_TREE
		if [ ! -d "$path" ]; then
			[ -z "$outside" ] || fail outside "the worktree $path cannot be seen from outside the container"
		elif ! is_under "$path" "$top" || { [ -z "$stays" ] && [ ! -e "$path/.git" ]; }; then
			checkout_work "$path" || exit
		fi
	done || exit
}

# report KIND answers with the first few lines of its input.
report() { first_items "$1" '' "${where:+ (in $where)}"; }

# report_files KIND is report for paths, which it gives from the top folder.
report_files() { first_items "$1" "${where:+$where/}" ''; }

first_items() {
	sed -n 1,4p | while IFS= read -r item; do
		[ -z "$item" ] || say "unsaved $1 $2$item$3"
	done
}
