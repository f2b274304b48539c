# Sets dl_file to the program that $1 names, or refuses the launch. It searches
# PATH as exec will; "command -v" would also find builtins.

# An empty entry of PATH means the current directory. A name with a slash is
# looked for once, as it is.
case $1 in */*) dl_path=: dl_sep= ;; *) dl_path=$PATH: dl_sep=./ ;; esac
dl_why=notfound
while :; do
	dl_dir=${dl_path%%:*}
	case $dl_dir in '') dl_file=$dl_sep$1 ;; *) dl_file=$dl_dir/$1 ;; esac
	[ -f "$dl_file" ] && [ -x "$dl_file" ] && break
	[ -f "$dl_file" ] || { [ -z "$dl_sep" ] && [ -e "$1" ]; } && dl_why=noexec
	dl_path=${dl_path#*:}
	[ -n "$dl_path" ] || dl_refuse "$dl_why"
done
