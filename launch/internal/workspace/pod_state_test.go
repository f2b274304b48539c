package workspace

import (
	"testing"
	"time"

	"aid/launch/internal/devpod"
)

func TestBuildState(t *testing.T) {
	noon := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	good, failed := &devpod.Build{Finished: noon}, &devpod.Build{Failed: true}
	for _, c := range []struct {
		name  string
		facts buildFacts
		want  buildState
	}{
		{"new", buildFacts{}, notMade},
		{"new, with no clone yet", buildFacts{lacksClone: true, needsClone: true}, notMade},
		{"a result that has outlived its record", buildFacts{result: good}, notMade},
		{"built", buildFacts{recorded: true, result: good}, whole},
		{"dl was killed, and the engine finished", buildFacts{recorded: true, result: good, begun: noon.Add(-time.Minute)}, whole},
		{"dl's first build left no result", buildFacts{recorded: true, begun: noon}, interrupted},
		{"dl's build left an error", buildFacts{recorded: true, result: failed, begun: noon}, interrupted},
		{"dl's rebuild left the older result", buildFacts{recorded: true, result: good, begun: noon.Add(time.Minute)}, interrupted},
		{"another's build left no result", buildFacts{recorded: true}, halfBuilt},
		{"another's build left an error", buildFacts{recorded: true, result: failed}, halfBuilt},
		{"its mounted clone is gone", buildFacts{recorded: true, result: good, lacksClone: true, needsClone: true}, cloneGone},
		{"it works on a copy of that", buildFacts{recorded: true, result: good, lacksClone: true}, whole},
		{"it was to copy that", buildFacts{recorded: true, begun: noon, lacksClone: true}, cloneGone},
	} {
		if got := c.facts.state(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestStartStep(t *testing.T) {
	for now, want := range map[devpod.State][2]startStep{
		devpod.Running:  {alreadyRuns, alreadyRuns},
		devpod.Stopped:  {engineUp, engineUp},
		"Busy":          {engineUp, engineUp},
		devpod.NotFound: {rebuild, engineUp},
	} {
		if got := [2]startStep{startStepFor(now, false), startStepFor(now, true)}; got != want {
			t.Errorf("%s: got %q mounted and with a copy, want %q", now, got, want)
		}
	}
}

// --rm takes away what was made, so nothing that was there before may count.
func TestWhatABuildHasMade(t *testing.T) {
	neither, folder, container, both := presence{}, presence{folder: true}, presence{container: true}, presence{true, true}
	for _, c := range []struct {
		before, after presence
		want          Made
	}{
		{neither, both, MadeContainerAndClone},
		{neither, folder, MadeContainerAndClone},
		{neither, neither, MadeNothing},
		{folder, both, MadeContainer},
		{folder, folder, MadeNothing},
		{container, both, MadeNothing},
		{both, both, MadeNothing},
	} {
		if got := madeBetween(c.before, c.after); got != c.want {
			t.Errorf("from %+v to %+v: got %v, want %v", c.before, c.after, got, c.want)
		}
	}
}
