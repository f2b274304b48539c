package filecopy

import (
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"aid/sshhop/shlib/shtest"
)

var recursive = Options{Recursive: true}

func TestJoinedScripts(t *testing.T) {
	shtest.Check(t, map[string]string{"send": script(sendScript).Argv[2], "receive": script(receiveScript).Argv[2]})
}

func TestKeepsNamesModesAndTimes(t *testing.T) {
	names := []string{"a b", "new\nline", "-rf", "@at", `back\nslash`, "*", "$(touch ran)", "é", "..dots", strings.Repeat("long", 60)}
	if runtime.GOOS == "linux" {
		names = append(names, "\xff\x1b[2J")
	}
	overTars(t, func(f *fixture) {
		for _, name := range names {
			if os.MkdirAll(f.dir+"/here/top/"+name, 0o750) != nil || os.WriteFile(f.dir+"/here/top/"+name+"/"+name, []byte(name), 0o640) != nil {
				f.Fatal("cannot make", name)
			}
		}
		f.sh(`cd here/top; mkdir empty locked; echo x >locked/run; : >none; ln none twin; ln -s locked/run link; chmod 555 locked/run locked
			find . ! -type l -exec touch -t 200102030405 {} +`)
		want := f.tree("here/top", true)
		f.says(f.cp(true, recursive, "top", ""), "")
		f.same("sent", f.tree("there/top", true), want)
		f.says(f.cp(false, recursive, "top", "back"), "")
		f.same("fetched", f.tree("here/back", true), want)

		// The same again merges every folder, and replaces every file.
		f.sh("chmod u+w here/top/locked here/back/locked there/top/locked")
		want = f.tree("here/top", false)
		f.says(f.cp(true, recursive, "top", ""), "replaced 1")
		f.says(f.cp(false, recursive, "top/.", "back"), "replaced 1")
		f.same("merged", f.tree("here/back", false), want)

		f.sh("mkdir here/named")
		f.says(f.cp(false, recursive, append(prefixed("top/", names), "named")...), "")
		if got := len(f.tree("here/named", false)); got != 2*len(names) {
			f.Errorf("%d entries arrived by name", got)
		}
	})
}

func prefixed(prefix string, names []string) (words []string) {
	for _, name := range names {
		words = append(words, prefix+name)
	}
	return words
}

// Each case holds in both directions. The sources are f, g and d/x, and the destination has the folder in and the file old.
func TestDestinations(t *testing.T) {
	for _, c := range []struct{ words, before, want string }{
		{"f .", "", "f"},
		{"f new", "", "new"},
		{"f g in", "", "in/f in/g"},
		{"d in/", "", "in/d in/d/x"},
		{"d/ new/", "", "new new/x"},
		{"d/. in", "", "in/x"},
		{"d/. new", "", "new new/x"},
		{"d/../d/. f in", "", "in/f in/x"},
		{"lf ld in", "ln -s f $from/lf; ln -s d $from/ld", "in/ld in/ld/x in/lf"},
		{"f way", "ln -s in $to/way", "in/f"},
		{"f g new", "", "is no folder"},
		{"f g old", "", "is no folder"},
		{"f new/", "", "is no folder"},
		{"f no/new", "", "there is no folder"},
		{"f gone in", "", `there is no "gone"`},
		{"f d/f in", "echo >$from/d/f", `have the name "f"`},
		{"p in", "mkfifo $from/p", "no ordinary file"},
		{"d old", "", "is in the way"},
		{"f pipe", "mkfifo $to/pipe", "is in the way"},
		{"g f in", "mkdir $to/in/f", "is in the way"},
		{"f in", "ln -s ../old $to/in/f", "is in the way"},
		{"g d .", "ln -s in $to/d", "is in the way"},
		{"f way", "ln -s gone $to/way", "is in the way"},
	} {
		for _, up := range []bool{true, false} {
			from, to := ends(up)
			t.Run(c.words+" to "+to, func(t *testing.T) {
				t.Parallel()
				f := newFixture(t)
				f.sh("from=" + from + " to=" + to + "; mkdir $from/d $to/in; echo f >$from/f; echo g >$from/g; echo x >$from/d/x; echo old >$to/old; " + c.before)
				before := f.tree(to, false)
				said := f.cp(up, recursive, strings.Fields(c.words)...)
				after := f.tree(to, false)
				if said != "" {
					f.says(said, c.want)
				} else {
					for name := range strings.FieldsSeq(c.want) {
						if mode := after[name]; !strings.HasPrefix(mode, "-rw") && !strings.HasPrefix(mode, "d") {
							t.Errorf("%s is %q", name, mode)
						}
						delete(after, name)
					}
				}
				f.same("the rest", after, before)
			})
		}
	}
}

func TestANamedLinkIsWrittenThrough(t *testing.T) {
	t.Parallel()
	for _, up := range []bool{true, false} {
		f := newFixture(t)
		from, to := ends(up)
		f.sh("echo new >" + from + "/f; cd " + to + "; mkdir in; echo old >'in/a\nb'; ln -s 'a\nb' in/next; ln -s \"$PWD/in/next\" link")
		f.says(f.cp(up, Options{}, "f", "link"), "replaced 1 file")
		f.says(f.sh("cd "+to+"; test -h link; test -h in/next; cat in/a?b"), "new")
	}
}

// The mv of macOS follows both links, and refuses if they lead to one file. A stand-in does the same here.
func TestALinkIsCopiedOverItsLike(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh(`mkdir here/d; touch target; ln -s "$PWD/target" here/d/link; cat >bin/mv <<'END'; chmod +x bin/mv
#!/bin/sh
for folder; do :; done
for file; do [ ! -h "$file" ] || ! [ "$file" -ef "$folder/${file##*/}" ] || exit 2; done
exec /bin/mv "$@"
END`)
	for range 2 {
		if said := f.cp(true, Options{Recursive: true}, "d", "."); strings.Contains(said, "error") {
			t.Fatal(said)
		}
	}
	f.says(f.sh("readlink there/d/link"), "/target")
}

func TestAFetchLeavesGitAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh("mkdir -p here/.git here/src there/.git/hooks there/src/.GIT there/fresh/.git; echo mine >here/.git/config; cd there; touch .git/config .git/hooks/pre-commit .rc fresh/.git/HEAD")
	mine := f.tree("here/.git", false)
	f.says(f.cp(false, recursive, ".", "."), "all but 2 files")
	f.says(f.cp(false, recursive, ".*", "."), `left out ".git", which`)
	f.same("the checkout's", f.tree("here/.git", false), mine)
	f.sh("cd here; test ! -e src/.GIT; ls .rc fresh/.git/HEAD")
	f.says(f.cp(false, recursive, ".git", "."), "replaced 1 file")
}

func TestAHomeThatCannotKeepFiles(t *testing.T) {
	overTars(t, func(f *fixture) {
		f.sh("echo >home/.local; echo new >here/.gitignore; echo old >there/.gitignore")
		c := f.copier(Line{IsUpload: true, Sources: []string{".gitignore"}}, Options{Quiet: true})
		listing, _ := c.List(f.Context())
		if err := c.Upload(f.Context(), f, listing, "box"); err != nil {
			f.Fatal(err)
		}
		f.says(strings.Join(f.said, ""), "/there/.dl-cp.")
		f.says(f.sh("cd there; cat .gitignore .dl-cp.*/replaced.v1/.gitignore .dl-cp.*/.gitignore"), "new\nold\n*")

		// A later copy deletes it once it is old, like a folder that a crash has left.
		f.sh("touch -t 200101010000 there/.dl-cp.*")
		f.says(f.cp(true, Options{}, ".gitignore", "other"), "")
	})
}

func TestGitIgnoresTheHiddenFolder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh("git init -q here; echo x >there/f")
	untracked := "not seen"
	f.detail = func() { untracked = f.sh("git -C here ls-files --others --exclude-standard") }
	f.says(f.cp(false, Options{}, "f", "."), "")
	f.says(untracked, "")
}

func TestALeftoverIsNotCopied(t *testing.T) {
	t.Parallel()
	for _, up := range []bool{true, false} {
		f := newFixture(t)
		from, to := ends(up)
		f.sh("mkdir -p " + from + "/d/.dl-cp.leftover/new")
		f.says(f.cp(up, recursive, "d", "."), "")
		f.same(to, f.tree(to+"/d", false), nil)
	}
}

// As in dl cp -r html box:/var/www. Root may write anywhere, so the far side has a stand-in for test -w.
func TestAFolderIsMergedBelowAReadOnlyOne(t *testing.T) {
	t.Parallel()
	for _, up := range []bool{true, false} {
		f := newFixture(t)
		from, to := ends(up)
		f.sh("mkdir -p " + from + "/d " + from + "/l " + to + "/www/d; echo >" + from + "/d/x; cd " + to + "/www; ln -s d l; chmod 555 .")
		if !up && f.sh("test -w here/www || echo closed") == "" {
			continue
		}
		f.shell, f.prelude = "bash", `[() { [[ "$*" != "-w . ]" || $PWD != */www ]] && builtin [ "$@"; }; `
		f.says(f.cp(up, recursive, "d", "www"), "")
		f.says(f.sh("ls -A "+to+"/www/d"), "x")
		f.says(f.cp(up, recursive, "l", "www"), "cannot write in the folder")
	}
}

// The tar of macOS reads ._NAME as the attributes of NAME. Elsewhere bsdtar does so only with this option.
func TestAppleDoubleFilesStayFiles(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bsdtar"); err != nil {
		t.Skip(err)
	}
	f := newFixture(t)
	f.prelude = `tar() { TAR_READER_OPTIONS=tar:mac-ext${TAR_READER_OPTIONS:+,$TAR_READER_OPTIONS} bsdtar "$@"; }; `
	f.sh("mkdir here/d; echo 1 >here/d/._a; echo 2 >here/d/a")
	f.says(f.cp(true, recursive, "d", ""), "")
	f.same("sent", f.tree("there/d", false), f.tree("here/d", false))
}

func TestWildcards(t *testing.T) {
	overTars(t, func(f *fixture) {
		f.sh(`cd there; mkdir 'a b' '[id]' c; touch 'a b/1.png' 'a b/.h.png' c/2.png c/3.txt '[id]/4.png' i ../home/5.png`)
		for source, want := range map[string]string{
			"*/*.png":              "1.png 2.png 4.png",
			`a\ b/.*`:              ".h.png",
			"[id]/?.png":           "4.png",
			"[id]":                 "[id]",
			"*/":                   "[id] a b c",
			"~/*.png":              "5.png",
			"*.jpg":                `there is no "*.jpg" on box`,
			"$(touch ran)`touch *": "there is no",
		} {
			f.sh("rm -rf here/in; mkdir here/in")
			if said := f.cp(false, recursive, source, "in"); said != "" {
				f.says(said, want)
			} else if got := f.sh("cd here/in; LC_ALL=C ls -A | xargs"); got != want {
				f.Errorf("%s gives %q", source, got)
			}
		}
		f.sh("! test -e there/ran")
		f.says(f.cp(false, Options{}, "c/*", "new"), "is no folder")
		f.says(f.cp(false, Options{}, "*", "in"), "is a folder")
	})
}

func TestReplacedFilesAreKeptForAWhile(t *testing.T) {
	overTars(t, func(f *fixture) {
		const kept = "home/.local/share/dl/replaced.v1"
		f.sh("mkdir -p here/d there/d " + kept + "/old " + kept + "/recent; touch -t 200101010000 " + kept + "/old; echo new >here/d/f; echo was >there/d/f; echo >there/d/mine")
		f.says(f.cp(true, recursive, "d", ""), "replaced 1 file; what was there is kept in "+f.dir+"/"+kept)
		f.says(f.sh("cat there/d/f "+kept+"/*/d/f; ls there/d; ls "+kept+" | grep -v ^2"), "new\nwas\nf\nmine\nrecent")
		f.sh("! test -e " + kept + "/old")

		// As on another disk.
		f.prelude = "PATH=" + f.dir + "/no:$PATH; "
		f.sh("rm -r " + kept + "; mkdir no; printf '#!/bin/sh\nexit 1' >no/ln; chmod +x no/ln; echo newer >here/d/f")
		f.cp(true, recursive, "d", "")
		f.says(f.sh("cat there/d/f "+kept+"/*/d/f"), "newer\nnew")
	})
}

func TestWhatIsLeftOut(t *testing.T) {
	f := newFixture(t)
	f.sh(`cd here; mkdir -p d/sub .ssh; echo 'PuTTY-User-Key-File-3' >d/sub/plain; touch d/.env d/ok .ssh/id_rsa; mkfifo d/pipe; chgrp $(id -g) d/ok; chmod 6755 d/ok`)
	f.says(f.cp(true, recursive, "d", "a"), `left out "d/.env", which looks like a secret
left out "d/pipe", which is a socket, a pipe or a device
left out "d/sub/plain", which looks like a secret
error: copied all but 3 files`)
	f.same("sent", f.tree("there/a", false), map[string]string{"ok": "-rwxr-xr-x ", "sub": "drwxr-xr-x"})
	f.sh("rm here/d/pipe")
	f.says(f.cp(true, Options{Recursive: true, Carry: []string{"./d/.env"}}, "d", "b"), "all but 1 file")
	f.says(f.cp(true, Options{Recursive: true, Carry: []string{"*"}}, "d", "c"), "")
	f.says(f.cp(true, recursive, "d/.env", ".ssh", ""), "")
	f.sh("cd there; ls b/.env c/sub/plain .env .ssh/id_rsa; cd a; mkfifo pipe; chgrp $(id -g) ok; chmod 6755 ok; ln -s /etc abs; ln -s .. up; ln -s ../ok sub/in; ln -s sub/../ok back")

	said := f.cp(false, recursive, "a", ".")
	f.says(said, `left out "a/abs", a link to "/etc"`)
	f.says(said, "all but 4 files")
	f.same("fetched", f.tree("here/a", false), map[string]string{"ok": "-rwxr-xr-x ", "sub": "drwxr-xr-x", "sub/in": "-> ../ok"})

	t.Chdir(f.dir) // a socket's path must be short
	socket, err := net.Listen("unix", "there/c/socket")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	f.says(f.cp(false, recursive, "c", "."), "all but 1 file")
	f.sh("ls here/c/ok")
}

func TestSecretsAreKnownHoweverTheyAreReached(t *testing.T) {
	f := newFixture(t)
	f.sh(`mkdir -p away/in away/d home/.local/state/dl; ln -s ../away/in here/link
		echo 'PuTTY-User-Key-File-3' >away/d/plain; touch home/.local/state/dl/variables home/.local/ok`)
	f.says(f.cp(true, recursive, "link/../d", "a"), "which looks like a secret")
	f.same("through a link", f.tree("there/a", false), map[string]string{})
	f.says(f.cp(true, recursive, "../home/.local", "b"), `left out "../home/.local/state/dl/variables", which looks like a secret`)
	f.sh("ls there/b/ok")
	f.says(f.cp(true, recursive, "../home/.local/state/dl", "c"), "")
	f.sh("ls there/c/variables")
}

func TestASourceThatChanges(t *testing.T) {
	overTars(t, func(f *fixture) {
		f.sh("echo one >here/f; echo one >there/g")
		f.detail = func() { f.sh("echo more >>here/f") }
		f.says(f.cp(true, Options{}, "f", ""), `"f" changed while it was read`)
		f.detail, f.prelude = nil, `tar() { command tar "$@" && echo two >g && touch -t 203701010000 g; }; ls() { :; }; `
		f.says(f.cp(false, Options{}, "g", "."), "changed while it was read")
		f.sh("test ! -e there/f; test ! -e here/g")
	})
}

func TestAFolderIsNotCopiedIntoItself(t *testing.T) {
	f := newFixture(t)
	f.sh("mkdir -p there/d/in")
	f.says(f.cp(false, recursive, "d", "../there/d/in"), "into itself")
}

// The stand-ins are a tar that writes every name in lower case, and a test that finds readme under the name README.
func TestNamesThatADiskFolds(t *testing.T) {
	f := newFixture(t)
	f.sh("mkdir here/d; echo 1 >here/d/a; echo 2 >here/d/A; echo new >here/README; echo old >there/readme")
	if version, _ := exec.Command("tar", "--version").Output(); !strings.Contains(string(version), "GNU") || len(f.tree("here/d", false)) < 2 {
		t.Skip("the stand-ins need GNU tar, and a disk that does not fold")
	}
	before := f.tree("there", false)
	f.prelude = `tar() { command tar "$@" --transform 's/.*/\L&/'; }; `
	f.says(f.cp(true, recursive, "d", ""), "two names differ only by case")
	f.shell, f.prelude = "bash", `[() { builtin [ "${@/#.\/README/./readme}"; }; `
	f.says(f.cp(true, recursive, "README", ""), `"README" on box would replace a name that differs only by case`)
	f.same("there", f.tree("there", false), before)
}
