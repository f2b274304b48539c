# Lists, sends and takes one agent's conversations for the current directory. The lines
# before it define print_directory, list_directory and list_below, and set these variables:
#
#   agent_folder  the agent's folder
#   all           the folder with all of its conversations
#   folder        the folder with those of this directory, where each NAME starts
#   running       the name of the folder that has a file for each running agent, or nothing
#
# $1 is a number of bytes, and the other arguments name more files to list. The exchange:
#
#   here  the name of the system, the directory, then any number of these lines, then an empty one:
#         "file SUM START_SUM MESSAGES_SUM AGE NAME", "open ID", "below JSON_STRING",
#         and "dir ID JSON_STRING" before the files of a conversation that records its directory
#   dl    nothing, or one of these lines and then the end of the input:
#         "get", and "NAME SIZE OFFSET:SUM..." for each file
#         "put", "NAME BEFORE OFFSET SIZE AFTER" for each file, an empty line, the data
#   here  after "get", for each file the first OFFSET whose SUM is right, or 0, on a line, and the rest of it
#
# The agents' JSON is searched here, since otherwise every file would have to cross the link.
# That is safe for any path. JSON escapes each quote inside a string, so a message's text never
# looks like a field. dl spells each TEXT as JSON, and it is matched as fixed text. A string is
# cut out with its escapes, and only dl decodes it. See TestPathsThatJSONEscapes.

start_size=$1
shift

# describe NAME AGE [LINES] prints the line for a file, whose last message ends with that many lines.
describe() {
	case $1 in *[!A-Za-z0-9._/-]*) return ;; esac
	[ -f "$1" ] && [ ! -L "$1" ] && sum_input <"$1" || return 0
	whole=$sum messages=$sum
	[ -z "${3-}" ] || messages=$(sum_of head -n "$3" "./$1")
	[ "$2" = - ] || [ "$start_size" = 0 ] || [ "${whole#*.}" -le "$start_size" ] || sum=$(sum_of first_bytes "$start_size" "$1")
	echo "file $whole $sum $messages $2 $1"
}

# describe_conversation NAME [LINES] prints the line for a file that can be resumed.
describe_conversation() {
	modified=$(stat -c %Y "./$1" 2>/dev/null || stat -f %m "./$1") || modified=$now
	describe "$1" $((now - modified)) "${2-}"
}

# latest_first NAME... prints the hundred latest.
# shellcheck disable=SC2012 # describe drops a name that is not plain
latest_first() { [ $# = 0 ] || ls -td -- "$@" 2>/dev/null | head -n 100; }

# describe_directory NAME prints the directory that a conversation belongs to. See owner.go.
describe_directory() {
	{ grep -a -m 1 '"cwd":"' "./$1"; grep -a '^{"type":"relocated"' "./$1"; } 2>/dev/null | ID=${1%.jsonl} awk '
		match($0, /"(cwd|relocatedCwd)":"([^"\\]|\\.)*"/) && RLENGTH < 8192 { dir = substr($0, RSTART, RLENGTH) }
		END { if (dir != "") print "dir " ENVIRON["ID"] " " substr(dir, index(dir, ":") + 1) }'
}

# list_projects TEXT lists the latest conversations in the folder. Since other directories
# may share it, the latest that have the text are listed too.
list_projects() {
	own=$(grep -alF -e "$1" ./*.jsonl 2>/dev/null | grep -v '[^A-Za-z0-9._/-]')
	# shellcheck disable=SC2086 # the names are plain
	{ latest_first ./*.jsonl; latest_first $own; } | awk '!seen[$0]++' | while IFS= read -r name; do
		name=${name#./}
		last=$(last_message "./$name")
		[ -n "$last" ] || continue
		describe_directory "$name"
		describe_conversation "$name" "$last"
		find "./${name%.jsonl}/subagents" "./${name%.jsonl}/tool-results" -type f 2>/dev/null | head -n 40 |
			while IFS= read -r side; do describe "${side#./}" -; done
	done
}

# list_rollouts TEXT lists the files whose first line has the text. Those of subagents cannot be resumed.
list_rollouts() {
	found=$(find . -name 'rollout-*.jsonl' ! -path '*[!A-Za-z0-9._/-]*' -type f | TEXT=$1 awk '{
		if ((getline first <$0) > 0 && index(first, ENVIRON["TEXT"])) print
		close($0)
	}')
	# shellcheck disable=SC2086 # the names are plain
	latest_first $found | while IFS= read -r name; do
		name=${name#./}
		case $(head -n 1 "$name"):$(($(head -n 4 "$name" | wc -l))) in
		*'"source":{'*) describe "$name" - ;;
		*'"originator":"dl"'*:3) describe "$name" bare ;;
		*) describe_conversation "$name" ;;
		esac
	done
}

# find_in_projects SLUG TEXT and find_in_rollouts TEXT print the directories whose field starts with the text.
find_in_projects() { (cd "$all" && printf '%s\n' "./$1"-*/*.jsonl) 2>/dev/null | print_below "$2" 0; }
find_in_rollouts() { (cd "$all" && find . -name 'rollout-*.jsonl' -type f) 2>/dev/null | print_below "$1" 1; }

# print_below TEXT LINES reads names. In each file it looks for the first such field, in that many lines or with 0 in all.
print_below() {
	ALL=$all TEXT=$1 awk -v limit="$2" '{
		name = ENVIRON["ALL"] "/" $0
		for (n = 1; (limit == 0 || n <= limit) && (getline line <name) > 0; n++) {
			at = index(line, ENVIRON["TEXT"])
			if (at == 0) continue
			value = substr(line, at + length("\"cwd\":"), 8192)
			if (match(value, /^"([^"\\]|\\.)*"/) && !seen[value = substr(value, 1, RLENGTH)]++) print "below " value
			break
		}
		close(name)
	}'
}

# list_open prints the conversation of each agent that runs. One that was killed leaves its file behind.
list_open() {
	[ -n "$running" ] || return 0
	for record in "$agent_folder/$running"/[1-9]*.json; do
		pid=${record##*/}
		kill -0 "${pid%.json}" 2>/dev/null || continue
		id=$(sed -n 's/.*"sessionId":"\([0-9a-f-]*\)".*/\1/p' "$record")
		echo "open $id"
	done
}

get() {
	while read -r name size starts; do
		offset=0
		for start in $starts; do
			[ "$(sum_of first_bytes "${start%:*}" "$name")" != "${start#*:}" ] || { offset=${start%:*} && break; }
		done
		echo "$offset"
		tail -c +$((offset + 1)) "$name" | first_bytes $((size - offset))
	done
}

# put makes each new file beside the old one, and replaces that only if it is the new one's start.
put() {
	mkdir -p "$folder" && cd "$folder" || exit
	stage=.dl-incoming.$$
	trap 'rm -f "$stage" "$stage.next"' EXIT
	plan=$(while IFS= read -r line && [ -n "$line" ]; do echo "$line"; done)
	cat >"$stage" || exit
	at=1
	echo "$plan" | while read -r name before offset size after; do
		{
			first_bytes "$offset" "$name"
			tail -c +$at "$stage" | first_bytes "$size"
		} >"$stage.next"
		at=$((at + size))
		sum_input <"$stage.next"
		[ "$sum" = "$after" ] || fail damaged "$name did not arrive whole"
		sum=none
		[ ! -e "$name" ] || sum_input <"$name"
		[ "$sum" != "$after" ] || continue # another launch was quicker
		[ "$sum" = "$before" ] || fail changed "$name has changed meanwhile"
		case $name in */*) mkdir -p "${name%/*}" || exit ;; esac
		mv -f "$stage.next" "$name" || exit
	done
}
uname -s || echo
print_directory
if cd "$folder" 2>/dev/null; then
	now=$(date +%s)
	list_directory
	for name; do
		case $name in */*) ;; *) describe_directory "$name" ;; esac
		describe "$name" -
	done
	list_open
fi
list_below
echo
read -r verb || exit 0
case $verb in get) get ;; put) put ;; esac
