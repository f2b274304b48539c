# shellcheck disable=SC2016 # the quoted commands are for another sh
# Loads the variables that direnv and mise give the current directory, as their hooks
# do before a prompt. Each tool decides by itself which files it trusts.

dl_complaints=

# dl_load COMPLAINT COMMAND... runs the shell code that the command prints, if it succeeds.
dl_load() {
	dl_complaint=$1
	shift
	if dl_code=$("$@" </dev/null 2>/dev/null); then
		command eval "$dl_code" 2>/dev/null
	else
		dl_complaints="${dl_complaints}dl: $dl_complaint
"
	fi
}

dl_mise() {
	dl_load 'mise did not load the settings of this directory; run "mise env" there to see why' \
		"${__MISE_EXE:-mise}" env -s bash
}

# dl_direnv starts no process unless there is an .envrc here or above. direnv cannot
# write POSIX sh, so an sh that it starts reports what it was given.
dl_direnv() {
	dl_dir=$PWD
	until [ -f "$dl_dir/.envrc" ]; do
		[ -n "$dl_dir" ] || return 0
		dl_dir=${dl_dir%/*}
	done
	# shellcheck disable=SC2046 # one word a name
	dl_load "direnv did not load $dl_dir/.envrc; if you trust it, run \"direnv allow\" there" \
		direnv exec . /bin/sh -c 'for name; do eval "[ \"\${$name+set}\" ]" || echo "unset $name"; done; unset SHLVL; export -p' \
		sh $(env | LC_ALL=C sed -n 's/^\([A-Za-z][A-Za-z0-9_]*\)=.*/\1/p')
}

# dl_complain says what was not loaded.
dl_complain() {
	printf %s "$dl_complaints" >&2
}
