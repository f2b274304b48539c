# Packs of what the user's machine lacks.

# pack_beyond PARTIAL SHALLOW HAVE... reads ids, one a line, and ends the answer with a pack of what they need beyond the
# commits that the other side has. The arguments are those of Known, in export.go. If the first id is a snapshot, $since
# names the last that both sides had.
pack_beyond() {
	partial=$1 shallow=$2
	shift 2
	offline
	known=$(known_commits "$@") || known=''
	say over
	# shellcheck disable=SC2086 # lists of ids
	if [ -n "$partial" ] || { [ -z "${since-}" ] && git config --get-regexp '^remote\..*\.promisor$' true >/dev/null; }; then
		# pack-objects cannot walk past a missing tree, and must not base a change on a blob that either side may lack.
		objects=$(list_partial) || exit
		printf %s "${objects:+$objects$newline}" | git pack-objects --quiet --delta-base-offset --stdout
	else
		{
			[ -z "$shallow" ] || printf -- '--shallow %s\n' $shallow
			cat
			[ -z "$known" ] || printf '^%s\n' $known
		} | git --no-replace-objects pack-objects --quiet --revs --thin --shallow --delta-base-offset --stdout
	fi
}

# list_partial lists those objects of pack_beyond that are here. A partial clone may have a commit
# but not its files, so the list also has all that differs between $since and the snapshot.
# shellcheck disable=SC2086 # lists of ids
list_partial() {
	wants=$(cat) && snapshot=${wants%%"$newline"*} || exit
	export GIT_NO_REPLACE_OBJECTS=1
	if [ -n "$shallow" ]; then
		ends=$(mktemp) && trap 'rm -f "$ends"' EXIT || exit
		{ cat "$(git rev-parse --git-path shallow)" 2>/dev/null; printf '%s\n' $shallow; } >"$ends"
		export GIT_SHALLOW_FILE="$ends"
	fi
	{ say "$wants" && [ -z "$known" ] || printf '^%s\n' $known; } | git rev-list --objects --missing=allow-any --stdin || exit
	from=${since:-$(git merge-base "$snapshot" $known 2>/dev/null)}
	[ -n "$from" ] || return 0
	for part in "$snapshot" "$snapshot~" "$snapshot~2"; do
		git rev-parse --quiet --verify "$part^{tree}" || continue # there may be no commit yet
		changes=$(git diff-tree -r -t --no-renames "$from" "$part") || exit
		say "$changes" | LC_ALL=C awk '$2 == "040000" { print $4 }'
		say "$changes" | LC_ALL=C awk '$2 ~ /^1[02]0/ { print $4 }' | git rev-list --objects --ignore-missing --missing=allow-any --stdin || exit
	done
}

# known_commits ID... prints those that are here. Without --missing, a partial clone would try to fetch the others.
known_commits() { git rev-list --no-walk=unsorted --ignore-missing --missing=allow-any "$@" --; }

# export_objects DIR KNOWN... is the job that is pack_beyond in that repository.
export_objects() { cd "$1" && shift && pack_beyond "$@"; }

# export_partial SINCE KNOWN... is the job that is pack_beyond for a snapshot of the user's partial clone.
export_partial() { since=$1 && shift && pack_beyond "$@"; }
