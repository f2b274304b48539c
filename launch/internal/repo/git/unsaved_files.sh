# shellcheck shell=sh
# Work that only the files of a checkout hold. Each function looks at the checkout
# in the current directory; unsaved.sh says which checkouts there are.

# changed_files reports what git status shows. Submodules get a look of their own.
changed_files() {
	status=$(read_git status --porcelain --no-renames --untracked-files=normal --ignore-submodules=dirty) || exit
	say "$status" | sed -n 's/^[^?]. //p' | report_files changes
	say "$status" | sed -n 's/^?? //p' | without_generated | report_files untracked
}

# without_generated copies a list of paths, less the generated file if it is unchanged.
without_generated() {
	if [ -z "${where-}" ] && [ -f "${generated-}" ] && [ "$(cat "./$generated")" = "${generated_text-}" ]; then
		grep -vxF -e "$generated"
	else
		cat
	fi
}

# hidden_edits reports edits that git status does not show, because the file is
# marked skip-worktree or assume-unchanged. It compares them through a scratch
# index with no marks. A missing file is no edit: sparse checkouts have many.
hidden_edits() (
	# If git fails, the line that takes its place makes update-index fail too.
	marked=$({ read_git ls-files --stage -v || say "S failed"; } | LC_ALL=C sed -n 's/^[Sa-z] //p')
	[ -n "$marked" ] || return 0
	scratch=$(mktemp -d) || exit
	trap 'rm -rf "$scratch"' EXIT
	export GIT_INDEX_FILE="$scratch/index"
	set -- -c core.sparseCheckout=false -c core.splitIndex=false -c core.ignoreStat=false
	say "$marked" | read_git "$@" update-index --index-info || exit
	# Until the refresh, every file that exists differs. In a sparse checkout there is none.
	! read_git "$@" diff-files --quiet --diff-filter=d --ignore-submodules || return 0
	read_git "$@" update-index -q --ignore-submodules --refresh >/dev/null
	edited=$(read_git "$@" diff-files --name-only --diff-filter=d --ignore-submodules) || exit
	say "$edited" | report_files changes
)

# stray_files MODULE reports the files in the folder of a submodule that is not
# checked out, where git status never looks.
stray_files() {
	files=$(find "./$1" ! -type d) || exit
	say "$files" | sed 's|^\./||' | report_files untracked
}
