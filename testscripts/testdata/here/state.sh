#!/bin/sh
# state [DIR] prints all that a checkout holds, less what git ignores, without using dl.
cd "${1:-.}" && cd "$(git rev-parse --show-toplevel)" || exit
export GIT_OPTIONAL_LOCKS=0 LC_ALL=C
git symbolic-ref --quiet HEAD
git rev-parse --quiet --verify HEAD
git ls-files --stage
git status --porcelain --untracked-files=all
# shellcheck disable=SC2016 # for the inner shell
git ls-files -z --cached --others --exclude-standard | sort -zu | xargs -0 sh -c 'for file; do
	if [ -h "./$file" ]; then
		printf "%s -> %s\n" "$file" "$(readlink "./$file")"
	elif [ -f "./$file" ]; then
		mode=
		[ ! -x "./$file" ] || mode=executable
		printf "%s %s " "$file" "$mode"
		cksum <"./$file"
	fi
done' sh
