# Lists and sends the files in which agents keep conversations. The lines before it define
# list_all, which sets these variables and calls list for each place:
#
#   top           the folder whose conversations are wanted, or nothing for all
#   in_top        a text that the conversations of that folder have
#   below_top     a text that those of its subdirectories have
#   slug          how the names of their folders start, in the projects layout
#
# The exchange:
#
#   here  the home directory, "AGENT SUM MESSAGES_SUM PATH" for each file, an empty line
#   dl    "SIZE PATH" for each file that it wants, and then the end of the input
#   here  that many bytes of each

# choose PATH LAYOUT MARKER prints the files at a place that are wanted.
choose() {
	if [ -z "$top" ]; then
		find -H "$1" -type f
	elif [ -n "$3" ]; then
		for marker in "$1"/*/"$3"; do
			case $(cat "$marker" 2>/dev/null)/ in "$top"/*) find "${marker%/*}" -type f ;; esac
		done
	else
		# A database has the conversations of every directory, and stays with the account.
		binary=-I
		[ -z "$2" ] || binary=-a
		if [ "$2" = projects ]; then set -- "$1/$slug"*; else set -- "$1"; fi
		[ -e "$1" ] || return 0
		find -H "$@" -type f -exec grep "$binary" -lF -e "$in_top" -e "$below_top" {} + | while IFS= read -r file; do
			printf '%s\n' "$file"
			[ ! -d "${file%.jsonl}" ] || find "${file%.jsonl}" -type f
		done
	fi
}

# list AGENT PATH LAYOUT MARKER describes those files. A complaint from choose names no file, and so ends the script.
list() {
	case $2 in /*) [ -e "$2" ] || return 0 ;; *) return 0 ;; esac
	choose "$2" "$3" "$4" 2>&1 | while IFS= read -r file; do
		[ -f "$file" ] || fail unlisted "cannot list $2: $file"
		sum_input <"$file" || exit
		messages=$sum
		case $3:${file#"$2"/} in
		projects:*/*/*) ;;
		projects:*.jsonl)
			last=$(last_message "$file")
			[ -n "$last" ] || continue
			messages=$(sum_of head -n "$last" "$file")
			;;
		esac
		printf '%s\n' "$1 $sum $messages $file"
	done || exit
}

printf '%s\n' "$HOME"
list_all
echo
while IFS= read -r line; do first_bytes "${line%% *}" "${line#* }" || exit; done
