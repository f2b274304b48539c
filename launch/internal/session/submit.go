package session

import (
	"context"
	"strings"
	"time"

	"aid/launch/internal/activity"
	"aid/launch/internal/holder"
	"aid/launch/internal/screen"
	"aid/launch/internal/typing"
)

// lookPause is the time between two looks at a session that dl has typed into.
const lookPause = 100 * time.Millisecond

var enterKey = []string{"Enter"}

// follow carries out a submission from this machine, for a holder that cannot do so itself.
// typeIn types into the session. If it is nil, follow returns the zero Receipt once the text may be typed.
func (sd sending) follow(ctx context.Context, s Session, submission *typing.Submission, typeIn func(typing.Input) error) (typing.Receipt, error) {
	a := sd.account
	row := a.opts.Agent(s.Agent)
	rules, _ := activity.Compile(row.Activity) // they were checked with the config
	box := activity.CompileBox(row.Box)
	for ; ; time.Sleep(lookPause) {
		sessions, styled, err := a.driver.Peek(ctx, a.holders, s.Name, 0)
		if err != nil {
			return typing.Receipt{}, err
		}
		now, _ := named(sessions, s.Name)
		if now.ID != s.ID || now.State != holder.Running {
			return submission.AtEnd(), nil
		}
		look := typing.LookAt(viewOf(now.Shown.Title, styled), rules, box)
		switch step, receipt := submission.Next(time.Now(), look); step {
		case typing.Wait:
		case typing.Paste:
			if typeIn == nil {
				return receipt, nil
			}
			err = typeIn(typing.Input{Token: sd.input.Token, Text: box.Shield(sd.input.Text)})
		case typing.PressEnter:
			err = typeIn(typing.Input{Keys: enterKey})
		case typing.Stop:
			return receipt, nil
		}
		if err != nil {
			return typing.Receipt{}, err
		}
	}
}

// viewOf reads the lines that a holder's peek has printed.
func viewOf(title, styled string) activity.View {
	const widest = 1000
	model := screen.New(screen.Size{Columns: widest, Rows: strings.Count(styled, "\n") + 1}, 0)
	model.Feed([]byte(strings.ReplaceAll(styled, "\n", "\r\n")))
	return activity.View{Title: title, Screen: model.Text(), Faint: model.Faint()}
}
