package testscripts

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// commonFlags has the programs that macOS 12, GNU and BusyBox all have, with the flags
// that mean the same in all three. As for getopt, a colon follows a flag that takes a value.
var commonFlags = map[string]string{
	"awk": "F:f:v:", "cat": "", "chmod": "R", "cksum": "", "cmp": "s", "cp": "fHLPpR", "cut": "b:c:d:f:s",
	"date": "r:u", "dd": "", "du": "ks", "env": "0iu:", "grep": "acEe:Ff:hIiLlm:noqsvwx", "gzip": "cdt", "head": "c:n:",
	"id": "gnu", "ln": "fns", "ls": "1AadiLlnrt", "mkdir": "m:p", "mkfifo": "m:", "mktemp": "d", "mv": "fn", "paste": "d:s",
	"readlink": "", "rm": "fRr", "rmdir": "p", "sed": "Ee:n", "sh": "cs", "sleep": "", "sort": "k:nrt:u", "tail": "c:n:",
	"tar": "cf:hmoptx", "touch": "cr:t:", "tr": "cds", "tty": "", "uname": "mnrs", "uniq": "cdu", "wc": "cl", "xargs": "0n:",
}

// macFlags is commonFlags for the programs that are for a host with no /proc, or may fail.
var macFlags = map[string]string{"lsof": "ad:F:i:nPp:s:tu:w", "ps": "AEo:p:t:w"}

// commonPrimaries are those of find. Each has as many arguments as colons.
var commonPrimaries = strings.Fields(`! ( ) -a -o -depth -print -print0 -prune
	-links: -maxdepth: -mindepth: -mmin: -mtime: -name: -newer: -path: -perm: -size: -type:`)

// unchecked are the builtins, which shellcheck holds to POSIX, and the programs that are the same everywhere or take no flags in the usual way.
var unchecked = strings.Fields(`: . [ break cd continue echo eval exit export false fg jobs kill printf pwd read return set shift
	test trap true ulimit umask unset wait direnv git stty tmux`)

// localeBound are the programs that, in a UTF-8 locale on macOS, give up or miss lines at a byte that is no UTF-8.
var localeBound = strings.Fields("awk cut grep paste sed sort tr uniq")

// inCLocale are the files whose code only runs with LC_ALL=C exported, most as a remote.FileScript.
var inCLocale = regexp.MustCompile(`/(conversation|filecopy)/|/git/keep_list.sh|/setup/(sync.sh|shared.go)|/trust/edit.sh`)

// exceptions has, for the end of a file's path and a finding there, why that is safe.
var exceptions = map[[2]string]string{
	{"channel/relay.sh", "wc pads its count"}:                   "it is read as a number",
	{"conversation/common.sh", "head -c refuses a count of 0"}:  "first_bytes passes over 0",
	{"conversation/archive.sh", "head -n refuses a count of 0"}: "it is the number of a line",
	{"conversation/files.sh", "head -n refuses a count of 0"}:   "it is the number of a line",
	{"conversation/files.sh", "stat is not everywhere"}:         "GNU's form is tried, and then BSD's",
	{"doctor/keychain.sh", "security is not everywhere"}:        "it only runs on macOS",
	{"filecopy/receive.sh", "tar needs TAR_READER_OPTIONS"}:     "common.sh exports it",
	{"git/common.sh", "timeout is not everywhere"}:              "it is looked for first",
	{"git/common.sh", "perl is not everywhere"}:                 "it is looked for first",
	{"git/place.sh", "head -c refuses a count of 0"}:            "0 is tested for first",
	{"git/stock.sh", "tar needs TAR_READER_OPTIONS"}:            "each name is a hash",
	{"own/install.sh", "sha256sum is not everywhere"}:           "shasum takes its place",
	{"own/install.sh", "shasum is not everywhere"}:              "it follows sha256sum",
	{"scripts/check_term.sh", "infocmp is not everywhere"}:      "without it TERM is a common one",
	{"scripts/find_shell.sh", "getent is not everywhere"}:       "/etc/passwd takes its place",
	{"scripts/forwards.sh", "netstat is not everywhere"}:        "it is for a host with no /proc",
	{"scripts/own_group.sh", "setsid is not everywhere"}:        "it is looked for first",
	{"scripts/probe.sh", "script is not everywhere"}:            "its answer to -V chooses the form",
	{"shlib/jobs.sh", "dash is not everywhere"}:                 "it is looked for first",
	{"tmux/create.sh", "infocmp is not everywhere"}:             "without it TERM is a common one",
	{"trust/edit.sh", "head -c refuses a count of 0"}:           "0 is tested for first",
}

// No Mac and no Alpine runs these tests, so this one holds the product's shell to what they have.
func TestShellSuitsEveryUserland(t *testing.T) {
	t.Parallel()
	all := productShell(t)
	used := map[[2]string]bool{}
	for file, findings := range unportable(t, all) {
	next:
		for _, f := range findings {
			for exception := range exceptions {
				if strings.HasSuffix(file, "/"+exception[0]) && f.what == exception[1] {
					used[exception] = true
					continue next
				}
			}
			t.Errorf("%s: %s, in: %.100s", file, f.what, f.where)
		}
	}
	for exception := range exceptions {
		if !used[exception] {
			t.Errorf("the exception %q is no longer needed", exception)
		}
	}
}

func TestUnportable(t *testing.T) {
	for script, want := range map[string]string{
		`f() { :; }; f -z; mkdir -pm 700 -- -a; command -v tac; LC_ALL=C cut -d - -f1`: "",
		`tac`:                                   "tac is not everywhere",
		`readlink -f a`:                         "readlink -f is not everywhere",
		`rm --force a`:                          "rm --force is not everywhere",
		`chmod 600 -- f`:                        "chmod has an option after an operand",
		`xargs -0r rm`:                          "xargs -r is not everywhere",
		`xargs -n 1 sh -c 'exec du -b "$1"' sh`: "du -b is not everywhere",
		`trap 'command -p ln -T a b' EXIT`:      "ln -T is not everywhere",
		`job='for a; do tac "$a"; done'`:        "tac is not everywhere",
		`find -name a`:                          "find has no path",
		`find . -name -x -printf %p`:            "find -printf is not everywhere",
		`find . -exec mv -t a {} + -print`:      "mv -t is not everywhere",
		`sed s/a/b/`:                            "sed needs LC_ALL=C",
		`sed -n 1,4p; sed '$d'`:                 "",
		`LC_ALL=C sed 's/a\|b//'`:               "sed has an escape of GNU's",
		`LC_ALL=C grep 'a\s'`:                   "grep has an escape of GNU's",
		`head -c "$n"`:                          "head -c refuses a count of 0",
		`head -n -1`:                            "head -n refuses a count of 0",
		`cp -pP a b`:                            "cp -P needs -R",
		`cp -R a/ b`:                            "cp -R has a source that ends in a slash",
		`tar -cf - a`:                           "tar needs COPYFILE_DISABLE",
		`tar -xf -`:                             "tar needs TAR_READER_OPTIONS",
		`echo -n a`:                             "echo has an option or a backslash",
		`echo 'a\n'`:                            "echo has an option or a backslash",
		`[ "$(wc -l <a)" = 1 ]`:                 "wc pads its count",
		`[ $(($(wc -l <a))) = 1 ]`:              "",
		`cat /dev/stdin`:                        "/dev/stdin and /dev/fd open differently",
		`printf %s "$a…"`:                       "bash takes the next byte into a variable's name",
	} {
		var got []string
		for _, f := range unportable(t, []shellCode{{"a.sh", script}})["a.sh"] {
			got = append(got, f.what)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
	source := "package a\nvar prose, code = `tac it, or not`, `tac \"$1\" ` + name + \" || exit\""
	if got := shellInGo(t, source); !slices.Equal(got, []string{`tac "$1" ` + unknown + " || exit"}) {
		t.Errorf("found %q in Go", got)
	}
}

type finding struct{ what, where string }

// unportable returns the findings in each file. A function that one file defines counts in all.
func unportable(t *testing.T, all []shellCode) map[string][]finding {
	t.Helper()
	functions, trees := map[string]bool{}, map[string][]*syntax.File{}
	for _, code := range all {
		parsed, err := withInnerCode(code.text)
		check(t, err)
		for _, tree := range parsed {
			trees[code.file] = append(trees[code.file], tree)
			for node := range syntax.Preorder(tree) {
				if function, ok := node.(*syntax.FuncDecl); ok {
					functions[function.Name.Value] = true
				}
			}
		}
	}
	found := map[string][]finding{}
	for file := range trees {
		c := userlandCheck{functions: functions, inCLocale: inCLocale.MatchString(file), numeric: map[*syntax.CmdSubst]bool{}}
		for _, tree := range trees[file] {
			syntax.Walk(tree, c.visit)
		}
		found[file] = c.found
	}
	return found
}

// userlandCheck looks through one file.
type userlandCheck struct {
	functions map[string]bool
	inCLocale bool
	// numeric has each $( ) that is inside arithmetic.
	numeric map[*syntax.CmdSubst]bool
	// line is the command that is being looked at, with its assignments.
	line  string
	found []finding
}

func (c *userlandCheck) reportIf(faulty bool, what string) {
	if faulty {
		c.found = append(c.found, finding{what, c.line})
	}
}

var (
	gnuEscape      = regexp.MustCompile(`(^|[^\\])\\[|+?ntsSwWbB<>]`)
	picksLines     = regexp.MustCompile(`^[\d$,]+[dpq=]$`)
	positiveNumber = regexp.MustCompile(`^[1-9]\d*$`)
	descriptorFile = regexp.MustCompile(`/dev/(stdin|stdout|stderr|fd/)`)
)

func (c *userlandCheck) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CallExpr:
		var assigned []string
		for _, assign := range node.Assigns {
			if assign.Value != nil {
				assigned = append(assigned, assign.Name.Value+"="+wordText(assign.Value.Parts, false))
			}
		}
		c.line = strings.Join(append(assigned, wordsOf(node)...), " ")
		c.command(wordsOf(node))
	case *syntax.ArithmExp:
		for inner := range syntax.Preorder(node) {
			if sub, ok := inner.(*syntax.CmdSubst); ok {
				c.numeric[sub] = true
			}
		}
	case *syntax.CmdSubst:
		for inner := range syntax.Preorder(node) {
			call, ok := inner.(*syntax.CallExpr)
			c.reportIf(ok && !c.numeric[node] && len(call.Args) > 0 && call.Args[0].Lit() == "wc", "wc pads its count")
		}
	case *syntax.Word:
		c.reportIf(descriptorFile.MatchString(wordText(node.Parts, false)), "/dev/stdin and /dev/fd open differently")
	case *syntax.DblQuoted:
		for i := 1; i < len(node.Parts); i++ {
			variable, isVariable := node.Parts[i-1].(*syntax.ParamExp)
			next, isText := node.Parts[i].(*syntax.Lit)
			c.reportIf(isVariable && isText && variable.Short && next.Value[0] >= 0x80, "bash takes the next byte into a variable's name")
		}
	}
	return true
}

// command checks a command, and any other that it runs.
func (c *userlandCheck) command(words []string) {
	if len(words) == 0 {
		return
	}
	name, args := strings.TrimPrefix(words[0], "/bin/"), words[1:]
	_, isCommon := commonFlags[name]
	switch {
	case name == "command" && len(args) > 0 && args[0] == "-v":
	case name == "command" && len(args) > 0 && args[0] == "-p", name == "within":
		c.command(args[1:])
	case name == "command", name == "exec", name == "attempt", name == "must", name == "sum_of":
		c.command(args)
	case name == "echo":
		c.reportIf(len(args) > 0 && strings.HasPrefix(args[0], "-") || strings.Contains(strings.Join(args, ""), `\`), "echo has an option or a backslash")
	case name == "find":
		c.find(args)
	case isCommon:
		c.program(name, args)
	case macFlags[name] != "":
		// ps takes its first word as flags even with no dash.
		c.options(name, slices.DeleteFunc(args, func(arg string) bool { return arg == "eww" }))
	default:
		// No program that is called has an underscore, as the functions that Go writes do, and as unknown does.
		isOurs := c.functions[name] || strings.ContainsAny(name, "_%") || name == "dl" || name == "./dl-holder"
		c.reportIf(!isOurs && !slices.Contains(unchecked, name), name+" is not everywhere")
	}
}

func (c *userlandCheck) find(args []string) {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-H" || arg == "-L" })
	isPrimary := func(arg string) bool { return strings.IndexAny(arg, "-!(") == 0 }
	c.reportIf(len(args) == 0 || isPrimary(args[0]), "find has no path")
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "-exec":
			end := i + slices.IndexFunc(args[i:], func(arg string) bool { return arg == "+" || arg == ";" })
			c.command(args[i+1 : end])
			i = end
		case slices.Contains(commonPrimaries, args[i]+":"):
			i++
		default:
			c.reportIf(isPrimary(args[i]) && !slices.Contains(commonPrimaries, args[i]), "find "+args[i]+" is not everywhere")
		}
	}
}

// options splits arguments as the getopt of BSD does, which stops at the first operand.
func (c *userlandCheck) options(name string, args []string) (flags map[rune][]string, operands []string) {
	isOption := func(arg string) bool { return len(arg) > 1 && arg[0] == '-' }
	flags, known := map[rune][]string{}, commonFlags[name]+macFlags[name]
	for len(args) > 0 && isOption(args[0]) {
		arg := args[0]
		if args = args[1:]; arg == "--" {
			return flags, args
		} else if arg[1] == '-' {
			c.reportIf(true, name+" "+arg+" is not everywhere")
			continue
		}
		for i, flag := range arg[1:] {
			c.reportIf(!strings.ContainsRune(known, flag), name+" -"+string(flag)+" is not everywhere")
			if !strings.Contains(known, string(flag)+":") {
				flags[flag] = []string{""}
				continue
			}
			value := arg[i+2:]
			if value == "" && len(args) > 0 {
				value, args = args[0], args[1:]
			}
			flags[flag] = append(flags[flag], value)
			break
		}
	}
	// A first word that is unknown may be an option.
	if name != "xargs" && name != "sh" && len(args) > 0 && args[0] != unknown {
		c.reportIf(slices.ContainsFunc(args, isOption), name+" has an option after an operand")
	}
	return flags, args
}

// program checks one of commonFlags.
func (c *userlandCheck) program(name string, args []string) {
	flags, operands := c.options(name, args)
	patterns := flags['e']
	if patterns == nil && len(operands) > 0 {
		patterns = operands[:1]
	}
	readsText := slices.Contains(localeBound, name) && (name != "sed" || len(patterns) != 1 || !picksLines.MatchString(patterns[0]))
	// grep -i needs the locale, to know the case of letters beyond ASCII.
	c.reportIf(readsText && flags['i'] == nil && !c.inCLocale && !strings.Contains(c.line, "LC_ALL=C "), name+" needs LC_ALL=C")
	switch name {
	case "xargs":
		c.command(operands)
	case "sed", "grep":
		c.reportIf(flags['F'] == nil && flags['E'] == nil && slices.ContainsFunc(patterns, gnuEscape.MatchString), name+" has an escape of GNU's")
	case "head":
		for flag, counts := range flags {
			c.reportIf(!positiveNumber.MatchString(counts[0]), "head -"+string(flag)+" refuses a count of 0")
		}
	case "cp":
		// Before macOS 13 it would copy what the link leads to.
		c.reportIf(flags['P'] != nil && flags['R'] == nil, "cp -P needs -R")
		c.reportIf(flags['R'] != nil && strings.HasSuffix(operands[0], "/"), "cp -R has a source that ends in a slash")
	case "tar":
		// That of macOS would add entries named ._NAME, and take such files for another's attributes.
		c.reportIf(flags['c'] != nil && !strings.Contains(c.line, "COPYFILE_DISABLE=1"), "tar needs COPYFILE_DISABLE")
		c.reportIf(flags['x'] != nil && !strings.Contains(c.line, "TAR_READER_OPTIONS=tar:!mac-ext"), "tar needs TAR_READER_OPTIONS")
	}
}
