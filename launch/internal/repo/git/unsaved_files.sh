# Work that only the files of a checkout hold. Each function looks at the checkout
# in the current directory; unsaved.sh says which checkouts there are.

# changed_files reports what git status shows. Submodules get a look of their own.
changed_files() {
	status=$(read_git status --porcelain --no-renames --untracked-files=normal --ignore-submodules=dirty) || exit
	say "$status" | LC_ALL=C sed -n 's/^[^?]. //p' | report_files changes
	say "$status" | LC_ALL=C sed -n 's/^?? //p' | without_generated | report_files untracked
}

# without_generated copies a list of paths, less the generated file if it is unchanged.
without_generated() {
	if [ -z "${where-}" ] && [ -f "${generated-}" ] && [ "$(cat "./$generated")" = "${generated_text-}" ]; then
		LC_ALL=C grep -vxF -e "$generated"
	else
		cat
	fi
}

# hidden_edits reports edits that git status does not show, because the file is
# marked skip-worktree or assume-unchanged.
hidden_edits() (
	# If git fails, the line that takes its place makes update-index fail too.
	marked=$({ read_git ls-files --stage -v || say "S failed"; } | LC_ALL=C sed -n 's/^[Sa-z] //p')
	[ -z "$marked" ] || { use_index "$marked" && edited_files; }
)

# changed_since SNAPSHOT reports the files of a sparse checkout that the snapshot has missed.
changed_since() (
	entries=$(read_git ls-tree -r "$1") && use_index "$entries" && edited_files || exit
	new=$(full_git ls-files --others --exclude-standard) || exit
	# A name that ends with a slash is a repository, which gets a look of its own.
	say "$new" | LC_ALL=C sed '/\/$/d' | report_files untracked
)

# use_index ENTRIES has the rest of the subshell use a scratch index with those entries, and no marks.
use_index() {
	scratch=$(mktemp -d) || exit
	trap 'rm -rf "$scratch"' EXIT
	export GIT_INDEX_FILE="$scratch/index"
	[ -z "$1" ] || say "$1" | full_git update-index --index-info
}

# full_git ARG... is read_git without the settings that make git overlook a file.
full_git() { read_git -c core.sparseCheckout=false -c core.splitIndex=false -c core.ignoreStat=false "$@"; }

# edited_files reports the files that differ from the scratch index. A missing file is no edit: sparse checkouts have many.
edited_files() {
	# Until the refresh, every file that exists differs.
	! full_git diff-files --quiet --diff-filter=d --ignore-submodules || return 0
	full_git update-index -q --ignore-submodules --refresh >/dev/null
	edited=$(full_git diff-files --name-only --diff-filter=d --ignore-submodules) || exit
	say "$edited" | report_files changes
}

# stray_files MODULE reports the files in the folder of a submodule that is not
# checked out, where git status never looks.
stray_files() {
	files=$(find "./$1" ! -type d) || exit
	say "$files" | LC_ALL=C sed 's|^\./||' | report_files untracked
}
