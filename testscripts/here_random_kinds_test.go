package testscripts

import "path"

// The kinds of repository from which TestHereAtRandom draws.

// repoKind is something that bends git's view of a folder, or that must stay home.
type repoKind struct {
	name string
	// setUp runs before the first send. Each of the steps runs once, later.
	setUp randomStep
	steps []randomStep
}

type randomStep func(*twoSides)

const (
	// canary starts each text that must never reach the host.
	canary = "canary-"
	// carried starts each text that may reach the host, but no branch here.
	carried = "carried-"
	// sharedFolder holds those files of the kinds whose lines must reach the other side.
	sharedFolder = "shared/"
)

// Pieces of the steps' scripts.
const (
	// unlessTracked keeps a canary out of the file $1 once git tracks it, since it may then be sent.
	unlessTracked = `test -z "$(git ls-files -- "$1")" || exit 0; mkdir -p "$(dirname "$1")"; `
	// inShared makes that folder too, which a sparse checkout may lack.
	inShared  = `mkdir -p shared; cd shared; `
	useFilter = `echo '*.nb filter=strip' >.gitattributes; `
	// git cannot stash once a link has taken the place of a tracked folder.
	stashAll = `git stash -q --include-untracked || exit 0; `
	// stashPop keeps both sides of a conflict.
	stashPop = `git stash pop -q || git reset -q`
	amend    = `git commit -q --allow-empty --amend -m $id; `
)

var repoKinds = []repoKind{
	sparseKind("here", func(w *twoSides) (*side, *side) { return w.here, w.there }),
	sparseKind("there", func(w *twoSides) (*side, *side) { return w.there, w.here }),
	filterKind, lineEndsKind, lfsKind, ignoreKind, stashKind, rewriteKind, linkKind, secretKind,
}

func doHere(script string, args ...string) randomStep {
	return func(w *twoSides) { w.do(w.here, script, args...) }
}

func doThere(script string, args ...string) randomStep {
	return func(w *twoSides) { w.do(w.there, script, args...) }
}

func (w *twoSides) anySide() *side { return pick(w.random, w.here, w.there) }

func sparseKind(where string, sides func(*twoSides) (sparse, other *side)) repoKind {
	const narrow = `git sparse-checkout set --skip-checks "$1"; `
	anyCone := func(w *twoSides) {
		sparse, _ := sides(w)
		w.do(sparse, narrow, pick(w.random, "shared/in", "é漢"))
	}
	return repoKind{
		name:  "sparse " + where,
		setUp: doHere(`mkdir -p shared/in shared/out; line >shared/in/file; echo far >shared/out/file`),
		steps: []randomStep{anyCone, anyCone,
			func(w *twoSides) {
				sparse, other := sides(w)
				w.do(sparse, narrow+`mkdir -p shared/notes; line >shared/notes/$id`, "shared/in")
				w.do(other, `mkdir -p shared/in; line >>shared/in/file`)
			},
			func(w *twoSides) {
				w.do(w.anySide(), `mkdir -p shared/out; line >>shared/out/file`)
			},
		},
	}
}

// filterKind has notebooks, whose outputs a clean filter strips. The host may have the filter too.
var filterKind = repoKind{
	name: "lossy filter",
	setUp: func(w *twoSides) {
		const define = `git config --global filter.strip.clean 'sed /^output/d'; `
		w.do(w.here, define+inShared+useFilter+`{ line; echo output `+canary+`$id; } >old.nb`)
		if w.random.IntN(2) == 0 {
			w.do(w.here, `HOME=$REMOTE; `+define)
		}
	},
	steps: []randomStep{
		func(w *twoSides) {
			w.do(w.here, inShared+`{ line; echo output `+canary+`$id; } >>new.nb`)
			w.converge()
			w.do(w.there, inShared+`line >>new.nb`)
			w.pullAndUndo(noCut)
		},
		doHere(inShared + `echo output ` + canary + `$id >>old.nb`),
		doThere(inShared + `{ line; echo output $id; } >>old.nb`),
		func(w *twoSides) {
			w.do(w.there, inShared+`: >.gitattributes`)
			w.pull(noCut)
			w.do(w.there, inShared+useFilter)
		},
	},
}

var lineEndsKind = repoKind{
	name: "line ends",
	setUp: func(w *twoSides) {
		w.lineEnds = []string{"\n", "\r\n"}
		w.do(w.here, pick(w.random,
			`git config --global core.autocrlf input`, `git config --global core.autocrlf true`,
			`HOME=$REMOTE git config --global core.autocrlf input`,
			`echo '* text=auto' >.gitattributes`, `echo '* text eol=crlf' >.gitattributes`,
		))
	},
	steps: []randomStep{func(w *twoSides) {
		w.converge()
		for range 2 {
			w.do(w.there, inShared+`printf 'dos %s\r\n' $id >>dos`)
			w.pull(noCut)
		}
	}},
}

// lfsKind has files in Git LFS. The old version of one is a canary, since no checkout needs it.
var lfsKind = repoKind{
	name: "LFS",
	setUp: func(w *twoSides) {
		need(w.t, "git-lfs")
		const install = `git lfs install --skip-repo; `
		w.do(w.here, install+`(HOME=$REMOTE; `+pick(w.random, "", install)+`); mkdir large; cd large; git lfs track '*.bin'; `+
			`echo `+canary+`$id >first.bin; git add .; git commit -qm old .; echo large $id >first.bin; git commit -qm new .`)
	},
	steps: []randomStep{
		doHere(`mkdir -p large; echo large $id >large/$id.bin`),
		doThere(`mkdir -p large; echo large $id >large/$id.bin`),
		func(w *twoSides) {
			w.converge()
			w.do(w.there, `mkdir -p large; echo large $id >large/first.bin; `+commitAll+`git tag -a v$id -m release`)
			w.pull(noCut)
			w.send(noCut)
			w.command(removeVerb, "dl rm box --here", noCut)
			w.makeCopy()
		},
	},
}

var ignoreKind = repoKind{
	name:  "changing ignore rules",
	setUp: doHere(`echo '*.log' >>.gitignore; echo '*.private' >>.git/info/exclude; echo ` + canary + `$id | tee first.log >first.private`),
	steps: []randomStep{
		doHere(unlessTracked+`echo `+canary+`$id >>"$1"`, "both.log"),
		doThere(`line >>both.log`),
		doThere(`mkdir -p results; line >results/$id.log`),
		doThere(`echo '!*.private' >.gitignore`),
		doThere(`printf '%s\n' '!*.log' >>.gitignore`),
		func(w *twoSides) { w.do(w.anySide(), `line >>local.json`) },
		func(w *twoSides) {
			w.do(w.anySide(), `line >>local.json`)
			w.converge()
			w.do(w.anySide(), `echo local.json >>.gitignore`)
		},
	},
}

var stashKind = repoKind{
	name: "stashes",
	steps: []randomStep{
		func(w *twoSides) { w.putAway(w.here, stashAll) },
		func(w *twoSides) { w.putAway(w.anySide(), `git stash -q || :`) },
		func(w *twoSides) {
			w.do(w.here, inShared+`line >>draft`)
			w.converge()
			w.putAway(w.there, stashAll+`git commit -q --allow-empty -m $id`)
			w.takeAdvice(w.pull(noCut))
		},
		func(w *twoSides) { w.do(w.here, stashPop) },
		func(w *twoSides) { w.do(w.there, stashPop) },
	},
}

var rewriteKind = repoKind{
	name: "rewritten history",
	steps: []randomStep{
		doHere(`echo ` + canary + `$id >oops; git add oops; git commit -qm ` + canary + `$id; git rm -q oops; ` + amend),
		func(w *twoSides) { w.rewrite(w.here, amend) },
		func(w *twoSides) { w.rewrite(w.there, addAll+amend) },
		func(w *twoSides) {
			// dl rm would guard the squashed commit, as one that was reset away, while a reflog has it.
			w.rewrite(w.anySide(), `git reset -q --soft HEAD~ || exit 0; `+amend+`git reflog expire --expire=now HEAD main`)
		},
		func(w *twoSides) {
			one, other := w.here, w.there
			if w.random.IntN(3) == 0 {
				one, other = other, one
			}
			w.do(one, `line >regret; `+commitAll)
			w.converge()
			w.rewrite(one, `git rm -qf regret; `+amend)
			w.do(other, `mkdir -p shared; line >shared/$id; `+commitAll)
			w.takeAdvice(w.pull(noCut))
		},
	},
}

// linkKind carries each .env, while the workspace makes links that lead into this machine's home.
var linkKind = repoKind{
	name: "links and carried files",
	setUp: func(w *twoSides) {
		w.sendFlags = []string{"--carry", "'" + path.Join(w.submodule, "**/.env") + "'"}
		w.do(w.here, `mkdir ~/papers; echo `+canary+`$id >~/papers/.env; echo .env >>.git/info/exclude; echo `+carried+`$id >.env`)
	},
	steps: []randomStep{
		doHere(`echo ` + carried + `$id >>.env`),
		doThere(`line >>.env`),
		func(w *twoSides) {
			target := pick(w.random, w.here.home+"/papers/.env", "../../papers/.env")
			w.do(w.there, `mkdir -p web; ln -sf "$1" web/.env; `+pick(w.random, `: >.git/info/exclude`, `echo '!.env' >web/.gitignore`), target)
			w.converge()
			w.do(w.there, `rm -f web/.gitignore`)
		},
		func(w *twoSides) {
			w.do(w.there, `ln -s "$1" door`, w.here.home+"/papers")
			w.takeAdvice(w.pull(noCut))
			w.do(w.there, `rm -f door; mkdir door; line >door/.env; line >door/file`)
		},
		func(w *twoSides) {
			w.do(w.there, `git add --force .env || :; git commit -q --allow-empty -m $id`)
			w.pull(noCut)
			w.rewrite(w.there, `git rm -q --cached --ignore-unmatch .env; `+amend)
		},
	},
}

var secretKind = repoKind{
	name:  "secrets",
	setUp: doHere(`echo ` + canary + `$id >first.env`),
	steps: []randomStep{
		doHere(unlessTracked+`echo `+canary+`$id >>"$1"`, "conf/prod.env"),
		doHere(`printf '%s\n' "$1" `+canary+`$id >deploy_key`, "-----BEGIN OPENSSH PRIVATE KEY-----"),
		doThere(`mkdir -p conf; line >>conf/prod.env`),
		doThere(`line >agent.env`),
	},
}
