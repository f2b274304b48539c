// Package needs lets a test in any package say what it needs of the machine.
package needs

import "runtime"

// Skipper is a test, a benchmark or a script.
type Skipper interface{ Skip(...any) }

// Linux skips the test on other systems. why names what only Linux has.
// A script says the same with the line: [!linux] skip 'WHY'.
func Linux(t Skipper, why string) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux: " + why)
	}
}
