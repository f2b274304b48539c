package setup

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"aid/launch/internal/fault"
)

const (
	maxBytes = 20 << 20
	// maxEntries bounds the files and folders, which links can multiply without end.
	maxEntries = 20_000
	// maxVisits bounds the walk, which also goes through the skills that are then left out.
	maxVisits = 10 * maxEntries

	whyTooLarge = "it is too large: 20 MiB, and 20,000 files and folders, go in all"
)

// weight is how much of the limits some files take.
type weight struct {
	bytes   int64
	entries int
}

func (w weight) plus(more weight) weight {
	return weight{w.bytes + more.bytes, w.entries + more.entries}
}

// share is the part that w takes of the nearer limit.
func (w weight) share() float64 {
	return max(float64(w.bytes)/maxBytes, float64(w.entries)/maxEntries)
}

func (w weight) fits() bool { return w.share() <= 1 }

// unit is the name of the skill that f goes or stays with, which may be a single file. It is "" for what must go.
func (s *Set) unit(f file) string {
	if f.skill == "" && slices.Contains(s.row.Setup.Skills, path.Dir(f.name)) {
		return f.name
	}
	return f.skill
}

// checkSize refuses a set that would be too large even with no skills.
func (c *collector) checkSize() error {
	const hint = "move what the agent does not need out of its folders, or launch with --no-setup"
	switch {
	case c.weights[""].bytes > maxBytes:
		var largest []string
		bySize := slices.DeleteFunc(slices.Clone(c.files), func(f file) bool { return c.unit(f) != "" })
		slices.SortStableFunc(bySize, func(a, b file) int { return cmp.Compare(b.size, a.size) })
		for _, f := range bySize[:min(3, len(bySize))] {
			largest = append(largest, fmt.Sprintf("%s (%.1f MiB)", c.show(f.name), float64(f.size)/(1<<20)))
		}
		return fault.New(fault.Usage, "--setup sends at most %d MiB, and your files for %s have more; the largest: %s",
			maxBytes>>20, c.row.Name, strings.Join(largest, ", ")).WithHint(hint)
	case c.weights[""].entries > maxEntries || len(c.seen) > maxVisits:
		return fault.New(fault.Usage, "--setup sends at most %d files and folders, and you have more for %s, most of them in %s",
			maxEntries, c.row.Name, c.show(c.fullestFolder())).WithHint(hint)
	}
	return nil
}

// fullestFolder is the skill, or the like, that has the most entries.
func (c *collector) fullestFolder() (fullest string) {
	counts := map[string]int{}
	for name := range c.seen {
		depth := 2
		if strings.HasPrefix(name, "~/") {
			depth = 4
		}
		parts := strings.Split(name, "/")
		folder := path.Join(parts[:min(depth, len(parts))]...)
		if counts[folder]++; counts[folder] > counts[fullest] {
			fullest = folder
		}
	}
	return fullest
}

// fitSkills leaves out the skills that there is no room for. The smallest get room first, so that the most go.
func (c *collector) fitSkills() {
	total, skills := c.weights[""], slices.Sorted(maps.Keys(c.weights))
	slices.SortStableFunc(skills, func(a, b string) int { return cmp.Compare(c.weights[a].share(), c.weights[b].share()) })
	left := map[string]bool{}
	for _, skill := range skills {
		if with := total.plus(c.weights[skill]); skill != "" && with.fits() {
			total = with
		} else if skill != "" {
			left[skill] = true
		}
	}
	c.weights[""] = total // what comes later gets the room that is left
	c.tooLarge = slices.Sorted(maps.Keys(left))
	c.files = slices.DeleteFunc(c.files, func(f file) bool { return left[c.unit(f)] })
	for skill := range left {
		c.skipped = slices.DeleteFunc(c.skipped, func(inside omission) bool { return within(inside.name, skill) })
	}
}
