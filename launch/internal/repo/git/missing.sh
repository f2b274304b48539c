# The job that says what has become of work which a checkout's snapshot lacks.

# find_missing FOLDER STASH... reads paths, each ended by a NUL. It answers "exists" or "gone" for each, in
# turn, and then with the files that those entries of the stash change, and with the blob and the path of each
# file that other branches and tags change.
find_missing() {
	cd "$1" || exit
	shift
	offline
	# shellcheck disable=SC2016 # for the inner shell
	xargs -0 sh -c 'for path; do
		found=gone
		if [ -f "$path" ] || [ -h "$path" ]; then found=exists; fi
		while [ "$path" != "${path%/*}" ]; do
			path=${path%/*}
			[ ! -h "$path" ] || found=gone
		done
		echo "$found"
	done' sh || exit
	for entry; do
		say "$entry $entry~"
		git rev-parse --quiet --verify "$entry^3"
	done | while read -r commit parent; do changed_in --name-only ${parent:+"$parent"} "$commit"; done | LC_ALL=C sed 's/^/stashed /'
	git rev-list --max-count=200 --ignore-missing --branches --tags --not HEAD refs/dl/default --glob='refs/dl/kept/*' -- |
		changed_in --stdin | LC_ALL=C sed 's/^:[0-7]* [0-7]* [0-9a-f]* \([0-9a-f]*\) ../branched \1 /'
	say over
}

changed_in() { git -c core.quotePath=true diff-tree -r --root --no-commit-id --no-renames "$@"; }
