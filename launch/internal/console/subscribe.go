package console

import (
	"slices"

	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

// Subscriber is what one part of a launch wants of the console. Any function may be nil.
type Subscriber struct {
	// Screen asks for the model of the screen, which Snapshot and drawn notices need.
	Screen bool
	// Filter joins the chain that the input passes through. The first to subscribe is nearest to the keyboard.
	Filter Filter
	// Guess returns what to draw over the screen. The console calls it after [Subscription.Redraw], and
	// then after each piece of output for as long as it returns watch or a patch. It is called only
	// with a settled view, and never while offline. It must not block or call the console.
	// It implies Screen, and only one subscriber may have it.
	Guess func(screen.View) (patch screen.Patch, watch bool)

	// Started is called before the command's first output, and again when it is back after a drop.
	Started func()
	// Wrote is called after each piece of output, and must not block.
	Wrote func()
	// Lost is called once or more when a session's link drops, while its screen still shows.
	Lost func()
	// Obscured is told whether a notice hides a part of the screen. It hears of one before it is drawn.
	Obscured func(bool)
}

// Subscription is a Subscriber's hold on a console, through which it reads the screen and shows notices.
type Subscription struct {
	console    *Console
	subscriber Subscriber
}

// Subscribe adds a subscriber. Call it while no command shows, from the launch's own goroutine.
func (c *Console) Subscribe(subscriber Subscriber) *Subscription {
	subscriber.Screen = subscriber.Screen || subscriber.Guess != nil
	if subscriber.Screen && c.scan.model == nil {
		c.scan.model = newModel(c.opts.Size)
	}
	s := &Subscription{c, subscriber}
	c.subscriptions.Store(new(append(slices.Clip(c.subscribed()), s)))
	return s
}

// Close ends the subscription, and takes its notices and guesses away. It shows none after that.
func (s *Subscription) Close() {
	c := s.console
	c.subscriptions.Store(new(slices.DeleteFunc(slices.Clone(c.subscribed()), func(other *Subscription) bool { return other == s })))
	if s.draws() {
		c.removeNotices(func(n *notice) bool { return n.owner == s })
	}
}

// Snapshot is what the command shows at one moment, with no notice over it.
type Snapshot struct {
	Title   string
	Reports []terminal.StateReport
	// Text is the screen's characters, with a line feed between rows.
	Text string
}

// Snapshot reads the screen. The subscriber must have asked for it.
func (s *Subscription) Snapshot() (shot Snapshot) {
	s.console.scan.model.With(func(model *screen.Screen) {
		shot = Snapshot{Title: model.Scanner().Title(), Reports: model.Scanner().Reports(), Text: model.Text()}
	})
	return shot
}

// View calls read with the screen as it is after all the output so far. It does not wait for a
// stalled terminal. It takes the lock under which Guess is called, so hold none that Guess needs.
func (s *Subscription) View(read func(screen.View)) {
	s.console.scan.model.fit()
	s.console.scan.model.With(func(model *screen.Screen) { read(model.View()) })
}

// AsPaste returns what the terminal would send if the user pasted text.
func (s *Subscription) AsPaste(text string) string {
	s.console.scan.withScanner(func(scanner *terminal.Scanner) {
		if scanner.WantsPastes() {
			text = terminal.PasteStartMarker + text + terminal.PasteEndMarker
		}
	})
	return text
}

func (c *Console) subscribed() []*Subscription { return *c.subscriptions.Load() }

// publish calls one event's function of each subscriber that has it.
func (c *Console) publish(event func(*Subscriber) func()) {
	for _, s := range c.subscribed() {
		if handle := event(&s.subscriber); handle != nil {
			handle()
		}
	}
}

func (c *Console) started() {
	c.guesses.stopped.Store(false)
	c.publish(func(s *Subscriber) func() { return s.Started })
}

func (c *Console) wrote() { c.publish(func(s *Subscriber) func() { return s.Wrote }) }

// Lost tells the subscribers that a session's link has dropped. Call it before the screen is reset or drawn over.
func (c *Console) Lost() {
	c.publish(func(s *Subscriber) func() { return s.Lost })
	c.stopGuessing()
}

func (c *Console) obscured(on bool) {
	for _, s := range c.subscribed() {
		if s.subscriber.Obscured != nil {
			s.subscriber.Obscured(on)
		}
	}
}
