# shellcheck disable=SC2030,SC2031 # subshells make top and where local, on purpose
# Finds every checkout and repository that would go with a folder, and answers
# "unsaved KIND ITEM" for the work in them that exists nowhere else.

# top is the folder in question, and where is the part of it being looked at. whole
# means that a container goes, and with it the worktrees in other places. pulled_copy means
# that top is a copy, whose tags and LFS content dl has seen to. The others are the fields
# of Survey in survey.go.
top='' where='' whole='' pulled_copy='' outside='' stays='' generated='' generated_text=''
# judging means that a removal stops before it saves or deletes anything. orphan means that the
# checkout which top is a copy of is gone, so that nothing counts as saved for being sent or pulled.
# vouched has, a line each, more commits and snapshots that count as saved.
judging='' orphan='' vouched=''

# survey DIR OUTSIDE STAYS GENERATED TEXT REMOVED is the job that looks through a whole repository.
survey() {
	outside=$2 stays=$3 generated=$4 generated_text=$5
	[ -n "$outside" ] || whole=yes
	cd "${1:-.}" || exit
	# A damaged clone must not pass for a repository further up.
	[ -z "$1" ] || vet
	folder=$(git rev-parse --show-toplevel) && folder=$(cd "$folder" && pwd -P) && cd / || exit
	work=$(clone_work) || { say "$work" && exit 1; }
	say "$work"
	if say "$work" | LC_ALL=C grep -q -e '^unsaved ' -e '^user '; then
		return
	elif [ -n "$outside" ]; then
		keep_files "$folder" "$6"
		return
	fi
	say "dir $folder"
	[ -n "$stays" ] || list_to_keep "$folder" || exit
	say "$work" | LC_ALL=C sed -n 's/^elsewhere //p' | while IFS= read -r path; do
		list_to_keep "$path" </dev/null || exit
	done
}

# clone_work looks at the repository in $folder.
clone_work() {
	# Inside a container, devpod's own processes work in the main checkout, so they prove nothing.
	(in_use "$folder${whole:+/.dl-worktrees}")
	if [ -n "$stays" ]; then
		cd "$folder" && top=$folder && worktrees_work
		return
	fi
	# Its git folder is elsewhere if it is a submodule or a linked worktree.
	[ -d "$folder/.git" ] || (cd "$folder" && top=$folder && repository_work) || exit
	folder_work "$folder"
}

# list_to_keep FOLDER answers "keep PATH" for each file there that must be kept.
list_to_keep() (
	cd "$1" && files=$(files_to_keep .) || exit
	[ -z "$files" ] || say "$files" | without_generated | prefixed "keep $1/"
)

# folder_work FOLDER looks at a folder that is to be removed.
folder_work() (
	cd -P "$1" && top=$PWD && tree_work .
)

# tree_work DIR looks at a checkout and at every repository inside it, whether git
# ignores it or not.
tree_work() (
	cd -P "$1" && checkout_work . || exit
	found=$(find . -name .git -prune -print -o -name HEAD -type f -print) || exit
	say "$found" | while IFS= read -r path; do
		case $path in
		(./.git) ;;
		(./*/.git) ! is_checkout "${path%/*}" || checkout_work "${path%/*}" || exit ;;
		(./*/HEAD) bare_work "${path%/*}" || exit ;;
		(*) fail damaged "cannot look into a folder whose name has a line break: $path" ;;
		esac
	done
)

# is_checkout DIR allows for tools that leave an empty .git, only to stop git from looking further up.
is_checkout() { [ -d "$1/.git/objects" ] || { [ -f "$1/.git" ] && [ -s "$1/.git" ]; }; }

# checkout_work DIR looks at one checkout, and at what its git folder holds.
checkout_work() (
	cd -P "$1" || exit
	[ "$PWD" = "$top" ] || where=${PWD#"$top"/}
	vet
	gitdir=$(git rev-parse --absolute-git-dir) && modules=$(submodules) || exit
	operations "$gitdir"
	if ! saved=$(saved_snapshot "$gitdir"); then
		changed_files && hidden_edits
	elif [ "$(git config --bool core.sparseCheckout)" = true ]; then
		changed_since "$saved"
	else
		hidden_edits
	fi || exit
	say "$modules" | while IFS= read -r module; do
		case $module in (\"*) fail damaged "cannot look into the submodule $module" ;; esac
		[ ! -d "$module" ] || [ -h "$module" ] || is_checkout "$module" || stray_files "$module"
	done || exit
	if [ -n "$stays" ] && [ ! -d .git ] && { is_under "$gitdir" "$top" || [ -e "$gitdir/commondir" ]; }; then
		# Its branch and its log stay with the repository.
		git symbolic-ref --quiet HEAD >/dev/null || worktree_commits
		return
	elif [ -d .git ]; then
		repository_work
	elif [ -e "$gitdir/commondir" ]; then
		worktree_commits
	fi
	modules_work "$gitdir"
)

# saved_snapshot GITDIR prints the snapshot of a copy that is just as it was sent or last pulled. Otherwise it fails.
saved_snapshot() (
	[ -z "$outside$orphan" ] && [ -f "$1/dl.v1/sent" ] || exit
	read -r _ sent _ <"$1/dl.v1/sent"
	open_checkout "$1"
	take_snapshot "$sent" >/dev/null
	{ [ "${now:?}" = "$sent" ] || is_vouched "$now" || [ "$now" = "$(git rev-parse --quiet --verify refs/dl/pulled)" ]; } && say "$now"
) 2>/dev/null

is_vouched() { [ "${vouched#*"$1"}" != "$vouched" ]; }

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
	for record in "$PWD"/worktrees/*; do
		! follow_link "$record/gitdir" || [ "${target:?}" != "$1/.git" ] || export GIT_DIR="$record"
	done
	[ -n "${GIT_DIR-}" ] || fail damaged "cannot find git's record of the worktree $1"
	operations "$GIT_DIR"
	found=$(commits HEAD --glob='refs/worktree/*' --not --remotes --branches) || exit
	say "$found" | report commits
	left_behind HEAD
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
	path=$PWD/${1#./}
	git_folder_work "$path" "${path#"$top"/}"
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
	repository_commits || exit
	worktrees_work
}

# worktrees_work looks at the linked worktrees that folder_work does not find.
worktrees_work() {
	list=$(worktrees) && records=$(git rev-parse --git-common-dir) || exit
	say "$list" | sed 1d | while IFS= read -r path; do
		unset GIT_DIR GIT_WORK_TREE
		if [ ! -d "$path" ]; then
			[ -z "$outside" ] || fail outside "the worktree $path cannot be seen from outside the container"
			[ -n "$stays" ] || (cd -P "$records" && vanished_work "$path") || exit
		elif is_under "$path" "$top"; then
			[ -n "$stays" ] || [ -e "$path/.git" ] || checkout_work "$path" || exit
		elif [ -z "$whole" ] || is_under "$top" "$path"; then
			checkout_work "$path" || exit
		else
			say "elsewhere $path"
			tree_work "$path" || exit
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
