package env

import "aid/launch/internal/fault"

// Linux refuses an argument or a variable of 128 KiB, and macOS 1 MiB in all.
const (
	// MaxWord is the most that the user may put in one argument or value.
	MaxWord   = 120 << 10
	maxLaunch = 1 << 20
)

// TooLong is the error for what is size bytes long, which is over MaxWord.
func TooLong(what string, size int) error {
	return fault.New(fault.Usage, "%s is %d bytes, over the limit of 120 KiB", what, size).WithHint(sizeHint)
}

const sizeHint = "put it in a file in the workspace, and name the file instead"

// CheckSize refuses a value that is too long, or a command that is too long with its variables.
func CheckSize(argv []string, vars Variables) error {
	total := 0
	for _, word := range argv {
		total += len(word) + 1
	}
	for _, v := range vars {
		if len(v.Value) > MaxWord {
			return TooLong("the value of "+v.Name, len(v.Value))
		}
		total += len(v.Name) + len(v.Value) + 2
	}
	if total > maxLaunch {
		return fault.New(fault.Usage, "the arguments and variables are %d bytes in all, over the limit of 1 MiB", total).WithHint(sizeHint)
	}
	return nil
}
