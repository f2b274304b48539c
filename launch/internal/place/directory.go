package place

import (
	"context"

	"aid/launch/internal/plan"
	"aid/launch/internal/workspace"
)

// directory is one that the workspace has already. The launch itself finds out if it does not.
type directory struct{ Spec }

func (directory) Check(context.Context, workspace.Workspace) error { return nil }

func (d directory) Describe(_ context.Context, ws workspace.Workspace) ([]string, []plan.Row, error) {
	return d.Dirs(ws), nil, nil
}

func (d directory) Enter(_ context.Context, at Site) (*Entry, error) {
	info, dirs := at.Workspace.Info(), d.Dirs(at.Workspace)
	// On this machine a launch always has a directory, the user's, which the line did not choose.
	chosen := d.Cwd != "" || info.Config.Dir != "" || !info.Local && len(dirs) > 0
	return &Entry{Dirs: dirs, Origin: origin(at.Workspace), Chosen: chosen}, nil
}
