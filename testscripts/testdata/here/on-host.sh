#!/bin/sh
# on-host TEXT succeeds if the host has that text, in a file or in an object of any repository.
grep -rlF -e "$1" -D skip "$REMOTE" && exit
find "$REMOTE" -type d -name objects | while IFS= read -r objects; do
	git --git-dir="${objects%/*}" cat-file --batch-all-objects --batch
done | grep -aF -e "$1"
