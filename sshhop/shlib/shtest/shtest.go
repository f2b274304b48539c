// Package shtest checks, for tests, the names in shell scripts that are joined from several files.
//
// shellcheck cannot: in one file it misses what the others set and read, and in a joined script
// it counts the functions that this script never calls. So make lint leaves out its checks
// SC2034 and SC2154, and each package gives its scripts, as it sends them, to [Check].
package shtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// Check fails the test if one of a package's scripts, which are given by name, does one of these in code that it can reach:
//
//   - reads a variable that it never sets, with no default (SC2154)
//   - sets a variable that none of the scripts reads, unless that is among readElsewhere (SC2034)
//   - calls a function that only another of the scripts has
//   - defines a function twice
//
// A name with no small letter is taken to be the environment's.
func Check(t *testing.T, scripts map[string]string, readElsewhere ...string) {
	t.Helper()
	for _, fault := range faults(scripts, readElsewhere) {
		t.Error(fault)
	}
}

func faults(scripts map[string]string, readElsewhere []string) (found []string) {
	report := func(script, format string, arg any) { found = append(found, script+" "+fmt.Sprintf(format, arg)) }
	all, read, defined := map[string]*usage{}, set{}, set{}
	for name, text := range scripts {
		u, err := usageOf(text)
		if err != nil {
			report(name, "does not parse: %v", err)
			continue
		}
		all[name] = u
		maps.Copy(read, u.read)
		for function := range u.functions {
			defined[function] = true
		}
	}
	for name, u := range all {
		for variable := range u.needed {
			if !u.set[variable] && isOwn(variable) {
				report(name, "reads %s, and never sets it", variable)
			}
		}
		for variable := range u.set {
			if !read[variable] && isOwn(variable) && !slices.Contains(readElsewhere, variable) {
				report(name, "sets %s, which no script reads", variable)
			}
		}
		for command := range u.commands {
			if defined[command] && u.functions[command] == nil {
				report(name, "calls %s, and lacks that function", command)
			}
		}
		for function, bodies := range u.functions {
			if len(bodies) > 1 {
				report(name, "defines %s twice", function)
			}
		}
	}
	slices.Sort(found)
	return found
}

func isOwn(variable string) bool { return variable != strings.ToUpper(variable) }
