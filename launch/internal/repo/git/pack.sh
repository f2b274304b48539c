# Packs of what the user's machine lacks.

# pack_beyond SHALLOW HAVE... reads ids, one a line, and ends the answer with a pack of what they need
# beyond the commits that the user's machine has. SHALLOW lists those at which its history ends.
pack_beyond() {
	shallow=$1
	shift
	known=$(known_commits "$@") || known=''
	say over
	# shellcheck disable=SC2086 # lists of ids
	{
		[ -z "$shallow" ] || printf -- '--shallow %s\n' $shallow
		cat
		[ -z "$known" ] || printf '^%s\n' $known
	} | git --no-replace-objects pack-objects --quiet --revs --thin --shallow --delta-base-offset --stdout
}

# known_commits ID... prints those that are here. Without --missing, a partial clone would try to fetch the others.
known_commits() { git rev-list --no-walk=unsorted --ignore-missing --missing=allow-any "$@" --; }

# export_objects DIR SHALLOW HAVE... is the job that is pack_beyond in that repository.
export_objects() { cd "$1" && shift && pack_beyond "$@"; }
