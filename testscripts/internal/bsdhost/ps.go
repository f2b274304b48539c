package bsdhost

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"aid/testscripts/internal/procs"
)

// The keywords of Apple's ps that are imitated. It has no sid, cmd or etimes.
var (
	// Linux's ps gives the values of these, each as one word but for lstart.
	sharedKeywords = strings.Fields("pid ppid pgid tpgid uid ruid gid user stat state tty etime time lstart nice rss vsz %cpu %mem")
	ownKeywords    = strings.Fields("sess tsess comm ucomm args command")
)

const lstartWords = 5

type column struct{ keyword, title string }

// listing is what a command line asks of ps.
type listing struct {
	selection []string // arguments for Linux's ps
	columns   []column
	environ   bool
}

// parseListing refuses what Apple's ps lacks, and also what is not imitated.
func parseListing(args []string) (l listing, err error) {
	for i := 0; i < len(args); i++ {
		letters, dashed := strings.CutPrefix(args[i], "-")
		if !dashed && i > 0 {
			return l, fmt.Errorf("illegal argument: %s", args[i])
		}
		for letters != "" {
			flag := letters[0]
			letters = letters[1:]
			switch {
			case flag == 'w':
			case flag == 'E', flag == 'e' && !dashed:
				l.environ = true
			case flag == 'A', flag == 'e':
				l.selection = append(l.selection, "-A")
			case flag == 'a', flag == 'x':
				l.selection = append(l.selection, string(flag))
			case strings.ContainsRune("optU", rune(flag)):
				if letters == "" && i+1 < len(args) {
					i++
					letters = args[i]
				}
				if flag != 'o' {
					l.selection = append(l.selection, "-"+string(flag), letters)
				} else if err := l.addColumns(letters); err != nil {
					return l, err
				}
				letters = ""
			default:
				return l, fmt.Errorf("option -%c is illegal on a Mac, or not imitated", flag)
			}
		}
	}
	if l.columns == nil {
		err = l.addColumns("pid,tty,time,command")
	}
	return l, err
}

func (l *listing) addColumns(list string) error {
	for _, word := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		keyword, title, titled := strings.Cut(word, "=")
		if !slices.Contains(sharedKeywords, keyword) && !slices.Contains(ownKeywords, keyword) {
			return fmt.Errorf("%s: keyword not found on a Mac, or not imitated", keyword)
		}
		if !titled {
			title = strings.ToUpper(keyword)
		}
		l.columns = append(l.columns, column{keyword, title})
	}
	return nil
}

// ps lists processes as Apple's ps does.
func ps(args []string) (Answer, error) {
	l, err := parseListing(args)
	if err != nil {
		return Answer{}, err
	}
	linuxArgs := append(slices.Clone(l.selection), "-ww", "-o", "pid=")
	var titles []string
	for _, c := range l.columns {
		titles = append(titles, c.title)
		if slices.Contains(sharedKeywords, c.keyword) {
			linuxArgs = append(linuxArgs, "-o", strings.Replace(c.keyword, "state", "stat", 1)+"=")
		}
	}
	a, err := run("/usr/bin/ps", linuxArgs, []string{"LC_ALL=C"})
	var out bytes.Buffer
	table := tabwriter.NewWriter(&out, 0, 0, 1, ' ', 0)
	if strings.Join(titles, "") != "" {
		fmt.Fprintln(table, strings.Join(titles, "\t"))
	}
	for line := range strings.Lines(string(a.Stdout)) {
		fmt.Fprintln(table, strings.Join(l.row(strings.Fields(line)), "\t"))
	}
	err = cmp.Or(err, table.Flush())
	a.Stdout = out.Bytes()
	return a, err
}

// row makes a process's cells from the words that Linux's ps gave: its pid, then the shared columns.
func (l *listing) row(words []string) (cells []string) {
	take := func(n int) string {
		n = min(n, len(words))
		taken := strings.Join(words[:n], " ")
		words = words[n:]
		return taken
	}
	pid, _ := strconv.Atoi(take(1))
	for _, c := range l.columns {
		var cell string
		switch c.keyword {
		case "sess", "tsess": // addresses in the kernel, which it keeps to itself
			cell = "0"
		case "comm", "ucomm", "args", "command":
			cell = l.command(procs.Process{Pid: pid}, c.keyword)
		case "lstart":
			cell = take(lstartWords)
		case "stat", "state":
			cell = strings.NewReplacer("l", "", "D", "U", "t", "T").Replace(take(1))
		default:
			if cell = take(1); cell == "?" {
				cell = "??"
			}
		}
		cells = append(cells, cell)
	}
	return cells
}

// command shows a process's program or command line. On a Mac, comm is the whole of argv[0].
func (l *listing) command(p procs.Process, keyword string) string {
	words := p.Argv()
	switch {
	case len(words) == 0:
		return "<defunct>"
	case keyword == "comm":
		words = words[:1]
	case keyword == "ucomm":
		words = []string{filepath.Base(words[0])}
	case l.environ:
		words = append(words, p.Environ()...)
	}
	return strings.NewReplacer("\n", `\012`, "\t", `\011`).Replace(strings.Join(words, " "))
}
