// Package needs lets a test in any package say what it needs of the machine.
package needs

import (
	"errors"
	"fmt"
	"runtime"
)

// Skipper is a test, a benchmark or a script.
type Skipper interface{ Skip(...any) }

// Linux skips the test on other systems. why names what only Linux has.
// A script says the same with the line: [!linux] skip 'WHY'.
func Linux(t Skipper, why string) {
	if err := CheckLinux(why); err != nil {
		t.Skip(err)
	}
}

// ErrLinux marks a lack that nothing can be installed for, so it skips a test even in CI.
var ErrLinux = errors.New("needs Linux")

// CheckLinux is Linux for a fixture. It returns an ErrLinux on other systems.
func CheckLinux(why string) error {
	if runtime.GOOS == "linux" {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrLinux, why)
}
