# shellcheck disable=SC2086 # the lists are split at newlines, and hold patterns
# Finds the start-up files without running them: the usual ones, and those that they name.

dl_newline='
'

# dl_named_files FILE... prints the paths and patterns that the files source, read, loop
# over or give to a command whose output they use.
# It follows plain assignments, and skips a path that needs more than that. It reads
# only the start of a long file, which is more likely a log or a program.
dl_named_files() {
	LC_ALL=C awk '
	function expand(word,    name) {
		gsub(/["\047;)]/, "", word)
		sub(/^~/, "$HOME", word)
		if (!match(word, /^[$][{]?[A-Za-z_0-9]+/)) return word
		name = substr(word, 2, RLENGTH - 1)
		word = substr(word, RLENGTH + 1)
		if (sub(/^[{]/, "", name)) sub(/^[^}]*[}]/, "", word)
		return (name in known ? known[name] : name in ENVIRON ? ENVIRON[name] : "$") word
	}
	function report(word,    path, choices, count) {
		path = expand(word)
		sub(/`$/, "", path)
		if (path ~ /^[.][A-Za-z\/]/) path = ENVIRON["HOME"] "/" path
		if (path !~ /^\/[^$`(]*$/ || path ~ /^\/(dev|proc|sys)\//) return
		if (!match(path, /[{].*[}]/)) print path
		else for (count = split(substr(path, RSTART + 1, RLENGTH - 2), choices, ","); count; count--)
			print substr(path, 1, RSTART - 1) choices[count] substr(path, RSTART + RLENGTH)
	}
	BEGIN { known["XDG_CONFIG_HOME"] = ENVIRON["HOME"] "/.config"; known["ZDOTDIR"] = ENVIRON["HOME"] }
	FNR > 2000 { nextfile }
	$1 ~ /^#/ { next }
	{ word = $1 == "export" ? $2 : $1 }
	(at = index(word, "=")) && (value = expand(substr(word, at + 1))) ~ /^\// {
		known[substr(word, 1, at - 1)] = value
		if (word ~ /^ZDOTDIR=/) print value "/.zshrc\n" value "/.zprofile\n" value "/.zlogin"
	}
	/[.] |source|for |[<`]|[$][(]/ {
		all = $0 ~ /(^|[ \t])for |`|[$][(]/
		gsub(/[(]</, " cat ")
		for (i = 2; i <= NF; i++) {
			if ($(i - 1) ~ /(^|[(`\\])([.]|source|cat|in|<)$/) report($i)
			else if (all && $i ~ /^"?[~$].*\// && $(i - 1) !~ />$/) report($i)
		}
	}' "$@" </dev/null
}

# dl_add_files PATTERN... adds to dl_files, and the user's own files to dl_own too.
# A pattern's folder is added as well, since its time shows a new file. Every launch
# checks the list, so a pattern with very many matches adds only its folder.
dl_add_files() {
	for dl_pattern; do
		[ ! -d "$dl_pattern" ] || continue
		case $dl_pattern in *'*'*) dl_pattern=${dl_pattern%/*}$dl_newline$dl_pattern ;; esac
		set +f
		set -- $dl_pattern
		set -f
		[ $# -le 100 ] || set -- "$1"
		for dl_file; do
			case $dl_file in *'*'*) continue ;; esac
			case $dl_files in *"$dl_newline$dl_file$dl_newline"*) continue ;; esac
			dl_files=$dl_files$dl_file$dl_newline
			case $dl_file in "$HOME"/*) [ -f "$dl_file" ] && [ -r "$dl_file" ] && dl_own=$dl_own$dl_file$dl_newline ;; esac
		done
	done
}

# dl_find_files sets dl_files and dl_own. It follows names through three files.
dl_find_files() {
	dl_files=$dl_newline dl_own='' IFS=$dl_newline
	set -f
	dl_add_files ~/.profile ~/.bash_profile ~/.bash_login ~/.bashrc ~/.zshenv ~/.zprofile ~/.zshrc ~/.zlogin \
		/etc/profile '/etc/profile.d/*.sh' /etc/environment
	# On macOS, path_helper makes PATH from these.
	[ ! -d /etc/paths.d ] || dl_add_files /etc/paths '/etc/paths.d/*'
	case $SHELL in
	*bash) dl_add_files /etc/bash.bashrc /etc/bashrc ;;
	*zsh) dl_add_files '/etc/zsh/z*' /etc/zshenv /etc/zprofile /etc/zshrc ;;
	*csh) dl_add_files ~/.tcshrc ~/.cshrc ~/.login /etc/csh.cshrc /etc/csh.login ;;
	esac
	[ ! -d ~/.config/fish ] || dl_add_files ~/.config/fish/config.fish ~/.config/fish/fish_variables ~/.config/fish/conf.d/'*.fish'
	dl_read=
	for _ in 1 2 3; do
		[ "$dl_read" != "$dl_own" ] || break
		dl_read=$dl_own
		# shellcheck disable=SC2046 # one word a line
		dl_add_files $(dl_named_files $dl_own)
	done
	set +f
	unset IFS
}

# dl_starts_multiplexer succeeds if a line of the user's files seems to start one.
dl_starts_multiplexer() (
	IFS=$dl_newline
	LC_ALL=C grep -Eq '^[^#=]*((exec|then|&&|[|][|]) +[^ ]*|^[[:space:]]*)(tmux|screen|zellij|byobu)( +(-|a|new|setup)| *;| *$)|^[^#]*exec +[^ ]*(tmux|screen|zellij|byobu)' /dev/null $dl_own
)

# dl_list_files STAMP prints the part "files": the stamp, and then a line for each
# file, with + if it exists and - if not. A file from the future is left out, since
# it would always look edited. It follows recent_files.sh.
dl_list_files() (
	IFS=$dl_newline dl_present=''
	set -f
	printf %s @nonce@ files "$1$dl_newline"
	for dl_file in $dl_files; do
		if [ ! -e "$dl_file" ]; then
			printf '%s\n' "-$dl_file"
		elif [ ! "$dl_file" -nt "$1" ]; then
			printf '%s\n' "+$dl_file"
			dl_present=$dl_present$dl_file$dl_newline
		fi
	done
	dl_sum_recent "$1" $dl_present >"$1.sums"
	printf %s @nonce@ .
)
