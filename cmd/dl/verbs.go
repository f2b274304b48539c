package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

// verbs lists dl's verbs. Help and completion follow from it.
func verbs() []verb {
	return []verb{
		define[lsVerb]("ls", "list the workspaces, or the copies and worktrees in one", "dl ls box").firstOnly(),
		define[pruneVerb]("prune", "remove the copies and worktrees that hold no unsaved work", "dl prune box --dry-run").firstOnly(),
		define[upVerb]("up", "create or start a workspace, and save variables for it", "dl up owner/repo --env DEPLOY_ENV=staging"),
		define[stopVerb]("stop", "stop a container", "dl stop owner/repo"),
		define[restartVerb]("restart", "stop a container and start it again", "dl restart owner/repo"),
		define[recreateVerb]("recreate", "rebuild a container", "dl recreate owner/repo"),
		define[rmVerb]("rm", "remove a container, a worktree or a copy", "dl rm box feat/x"),
		define[diffVerb]("diff", "show what has changed in a workspace", "dl diff box --here").firstOnly(),
		define[pullVerb]("pull", "bring a workspace's work into the checkout that you are in", "dl pull box").firstOnly(),
		define[pushVerb]("push", "merge your changes into a copy, also under a live agent", "dl push box").firstOnly(),
		define[syncVerb]("sync", "push and pull as things change, until interrupted", "dl sync box").firstOnly(),
		define[cpVerb]("cp", "copy files to or from a workspace, where a path is WS:PATH", "dl cp -r box:src/api/shots .").firstOnly(),
		define[envVerb]("env", "show, set or unset a workspace's saved variables", "dl env box set DEPLOY_ENV=staging"),
		define[psVerb]("ps", "list the persistent sessions, and what each is doing", "dl ps box"),
		define[watchVerb]("watch", "follow the sessions, and ring when an agent needs you", "dl watch").firstOnly(),
		define[attachVerb]("attach", "return to a persistent session", "dl attach box claude"),
		define[peekVerb]("peek", "print what a persistent session shows", "dl peek box claude --lines 50").firstOnly(),
		define[sendVerb]("send", "type text and Enter, or keys, into a persistent session", "dl send box claude now run the tests").firstOnly(),
		define[waitVerb]("wait", "wait until an agent stops working", "dl wait box claude --timeout 1h").firstOnly(),
		define[endVerb]("end", "end a persistent session, or all of a workspace", "dl end box claude"),
		define[forwardVerb]("forward", "forward ports to a workspace, until interrupted", "dl forward box 3000 5173").firstOnly(),
		define[disconnectVerb]("disconnect", "close a kept connection, or all of them", "dl disconnect box"),
		define[doctorVerb]("doctor", "check each step of a launch, and say how to mend it", "dl doctor box"),
		define[completionVerb]("completion", "print the script that completes aid and dl", `eval "$(dl completion bash)"`),
	}
}

// action is a struct with kong tags, which a parsed line fills.
type action interface {
	run(ctx context.Context, c launch.Caller, out *output) (status int, err error)
}

// verb is one of dl's subcommands.
type verb struct {
	name, summary, example string
	// build makes the verb's action and grammar. That takes time, so it is called only
	// for a verb that is needed.
	build func() (action, *cli.Grammar)
	// onlyFirst marks a verb that may not follow the workspace, as most may.
	onlyFirst bool
}

func (v verb) firstOnly() verb {
	v.onlyFirst = true
	return v
}

// restTaker is an action that has a use for the words after "--".
type restTaker interface{ takeRest(words []string) }

// define declares a verb whose arguments and flags are the fields of T.
func define[T any, P interface {
	*T
	action
}](name, summary, example string) verb {
	return verb{name: name, summary: summary, example: example, build: func() (action, *cli.Grammar) {
		target := new(T)
		return P(target), cli.New("dl "+name, target)
	}}
}

// launchFlags receives the values of a verb's cli.LaunchFlag fields.
type launchFlags struct {
	Flags launch.Flags `kong:"-"`
}

// request is the request to launch for workspace, with the flags that were given.
func (f *launchFlags) request(workspace string) launch.Request {
	return launch.Request{Workspace: workspace, Flags: f.Flags}
}

// hopFlags names the launch flags of every verb that may connect to a workspace.
type hopFlags struct {
	SSHConfig, Transport, NoShare, Batch, Verbose cli.LaunchFlag
	launchFlags
}

// jobWords are the [WS [NAME]] of a verb that acts on a copy or a worktree.
type jobWords struct {
	WS   string `arg:"" optional:""`
	Name string `arg:"" optional:"" made:""`
}

// job is the request for those words.
func (w jobWords) job(flags launch.Flags) launch.Request {
	return launch.Request{Workspace: w.WS, Job: w.Name, Flags: flags}
}

// forceFlag is the --force of every verb that refuses to end a session or lose work.
type forceFlag struct {
	Force bool `help:"go on despite a running session or unsaved work"`
}
