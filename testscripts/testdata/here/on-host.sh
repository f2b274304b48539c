#!/bin/sh
# on-host TEXT succeeds if the host has that text, in a file or in an object of any repository.
grep -rlF -D skip -e "$1" "$REMOTE" && exit
find "$REMOTE" -type d -name objects | while IFS= read -r objects; do
	git --git-dir="${objects%/*}" cat-file --batch-all-objects --batch
done | grep -aF -e "$1"
