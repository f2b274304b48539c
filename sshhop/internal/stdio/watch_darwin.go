package stdio

import "os"

func newWatch(file *os.File) (watch, error) { return newPollWatch(file) }
