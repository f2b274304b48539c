package bsdhost

func enter(_, _, _ string, _ []string) error { return ErrNoNamespace }
