package launch

import (
	"cmp"
	"context"

	"aid/launch/internal/config"
	"aid/launch/internal/predict"
	"aid/sshhop"
)

// predicts reports whether a launch may show keys ahead of their echo. The flag has the
// last word. The config and the default are only for aid, as with the desktop.
func predicts(flag, key *bool, byAid bool) bool {
	if !byAid {
		key = new(false)
	}
	return *cmp.Or(flag, key, new(true))
}

// startPredicting has the console show keys ahead of their echo while the link is slow, if the launch
// wants that. agent names the command's row, or is "". Call it after every other filter has subscribed.
func (t target) startPredicting(ctx context.Context, hop *sshhop.Hop, byAid bool, agent string) (stop func()) {
	info := t.ws.Info()
	if !predicts(t.flags.Predict, info.Config.Predict, byAid) || info.Local || !t.console.CanDraw() || !isTerminal(t.caller.Stdin) {
		return func() {}
	}
	var link predict.Link = hop
	if settings, _ := config.ReadLink(t.resolver.Machine.Getenv, t.flags.Transport); settings.RoundTrip != nil { // resolve has checked them
		link = predict.AssumedLink(*settings.RoundTrip)
	}
	row, _ := t.resolver.Config.Agents.Find(agent) // a plain command has no row
	return predict.Subscribe(ctx, t.console, link, row)
}
