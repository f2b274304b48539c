package main

import (
	"context"
	"fmt"

	"aid/launch"
)

type doctorVerb struct {
	WS string `arg:"" optional:""`
	hopFlags
}

func (v *doctorVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	var unwritten error
	err := launch.Doctor(ctx, c, v.request(v.WS), func(f launch.Finding) {
		text := fmt.Sprintf("%-4s  %-10s  %s\n", f.Verdict, f.Check, oneLine(f.Text))
		if f.Hint != "" {
			text += fmt.Sprintf("%18shint: %s\n", "", oneLine(f.Hint))
		}
		unwritten = out.print(text)
	})
	if err != nil {
		return 0, err
	}
	return 0, unwritten
}
