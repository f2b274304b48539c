package desktop

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/desktop/drop"
	"aid/launch/internal/desktop/filetype"
)

// A paste waits for the disk for dropWait if it looks like a drop that is to be replaced, and otherwise for at most textWait.
const dropWait, textWait = 3 * time.Second, 100 * time.Millisecond

// item is one dropped file, and what has become of it.
type item struct {
	drop.File
	standing standing
	// there is the path that the command is given for it. While it is "", the command has the path on this machine.
	there string
}

// unsent reports whether the workspace lacks the user's version, as far as is known.
func (it *item) unsent() bool { return it.there == "" || it.standing != outside && it.standing != same }

// fromPaste decides what a paste that may be a drop does. If the disk does not answer in time, as on a dead mount, it is text.
func (u *uploader) fromPaste(text string) action {
	var chosen bool
	var items []*item
	looked := make(chan struct{})
	go func() {
		defer close(looked)
		items = u.itemsOf(text)
		chosen = !slices.ContainsFunc(items, func(it *item) bool { return u.checkLinks(it.Path) != nil })
	}()
	if wait := u.diskWait(text); wait > 0 {
		select {
		case <-looked:
			return u.fromDrop(text, items, chosen)
		case <-time.After(wait):
		}
	}
	return action{followUp: func() *offer {
		<-looked
		for _, it := range items {
			it.there = ""
		}
		return u.offer(items, text)
	}}
}

// diskWait is how long a paste, and the keys after it, may wait to learn what it names.
func (u *uploader) diskWait(text string) time.Duration {
	switch hasCopy := u.copy != (Copy{}); {
	case filetype.Mentioned(text) || hasCopy && strings.Contains(text, filepath.Base(u.copy.Checkout)):
		return dropWait
	case hasCopy: // a link may lead into the checkout
		return textWait
	}
	return 0 // nothing can take its place
}

// fromDrop decides what a paste that names items does. chosen means that no link of the workspace's leads to them.
func (u *uploader) fromDrop(text string, items []*item, chosen bool) action {
	if len(items) == 0 {
		return action{}
	}
	// An image goes with no further key, unless the workspace may have chosen it.
	chosen = chosen && !u.console.CommandCopied(text)
	inCopy := slices.ContainsFunc(items, func(it *item) bool { return it.there != "" })
	if !inCopy && (!chosen || !allImages(items)) {
		return action{followUp: func() *offer { return u.offer(items, text) }}
	}
	var shown string // what the command was given, or "" if the drop came to nothing
	return action{
		replace: func(ctx context.Context) []byte {
			u.findInCopy(ctx, items)
			unsent := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return !it.unsent() || it.standing == unread })
			if ctx.Err() != nil || chosen && allImages(unsent) && !u.sendImages(ctx, unsent) {
				return nil
			}
			var input []byte
			if slices.ContainsFunc(items, func(it *item) bool { return it.there != "" }) {
				input, shown = u.pasteAll(items)
			} else {
				input, shown = []byte(u.console.AsPaste(text)), text
			}
			return input
		},
		followUp: func() *offer {
			if shown == "" {
				return nil
			}
			return u.offer(items, shown)
		},
	}
}

// itemsOf returns the files that a paste names. It presumes that the copy has those of the checkout.
func (u *uploader) itemsOf(text string) (items []*item) {
	for _, file := range drop.Files(text, u.machine) {
		items = append(items, &item{File: file, there: u.copy.pathOf(file)})
	}
	return items
}

func allImages(items []*item) bool {
	return !slices.ContainsFunc(items, func(it *item) bool { return !it.Image })
}

// findInCopy sets the standing of the checkout's files. One that the copy lacks keeps its path on this
// machine. So does an image that differs there, since an agent would attach the wrong one at once.
func (u *uploader) findInCopy(ctx context.Context, items []*item) {
	items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.there == "" })
	if len(items) == 0 {
		return
	}
	var files []drop.File
	var paths []string
	for _, it := range items {
		files, paths = append(files, it.File), append(paths, it.there)
	}
	for i, standing := range u.compare(ctx, files, paths) {
		if items[i].standing = standing; standing == missing || standing != same && standing != unread && items[i].Image {
			items[i].there = ""
		}
	}
}

// sendImages sends them all, or tells the user why not.
func (u *uploader) sendImages(ctx context.Context, items []*item) (ok bool) {
	var files []upload
	for _, it := range items {
		files = append(files, upload{name: it.Name, size: it.Info.Size(), read: func() ([]byte, error) { return it.Read(u.machine) }})
	}
	return u.sendItems(ctx, items, files)
}

// sendItems sends the file of each item, and notes where it is.
func (u *uploader) sendItems(ctx context.Context, items []*item, files []upload) (ok bool) {
	paths, ok := u.sendAll(ctx, files)
	for i, there := range paths {
		items[i].there, items[i].standing = there, outside
	}
	return ok
}

// pasteAll returns the input that gives the command the items' paths, and the text that a prompt then holds.
func (u *uploader) pasteAll(items []*item) (input []byte, text string) {
	for i, it := range items {
		// Agents attach a paste only if it is one path, spelt as a terminal spells a drop.
		spelt := drop.Spell(it.there)
		if it.there == "" {
			spelt = drop.Spell(printable(it.Path))
		}
		input, text = append(input, u.console.AsPaste(spelt)...), text+spelt
		// Any other path stays text, which what is typed next must not join.
		if isAttached := it.Image && filepath.Ext(it.Name) != ".pdf"; i < len(items)-1 || !isAttached {
			input, text = append(input, ' '), text+" "
		}
	}
	return input, text
}

// offer reads as many of the unsent items as a note can name, and offers Ctrl-V for them. It tells the
// user of those that cannot go. shown is the text that the prompt has for the items, or "" if that is not known.
func (u *uploader) offer(items []*item, shown string) *offer { return u.offerFrom(0, items, shown) }

// offerFrom is offer for the items from first on.
func (u *uploader) offerFrom(first int, items []*item, shown string) *offer {
	var offered []*item
	var files []upload
	columns, next := u.columns(), first
	for ; next < len(items); next++ {
		it := items[next]
		if !it.unsent() {
			continue
		}
		if len(offered) > 0 && !fits(append(slices.Clip(offered), it), columns) {
			break
		}
		content, err := it.Read(u.machine)
		if err != nil {
			u.explain(it, err)
			continue
		}
		offered, files = append(offered, it), append(files, uploadOf(it.Name, content))
	}
	if len(offered) == 0 {
		return nil
	}
	var sent bool
	return &offer{
		text: offerText(offered, len(items)-next, columns), warning: staleText(append(slices.Clip(offered), items[next:]...)),
		accept: action{
			replace: func(ctx context.Context) (input []byte) {
				if sent = u.sendItems(ctx, offered, files); sent {
					input, shown = u.repaste(items, offered, shown)
				}
				return input
			},
			followUp: func() *offer {
				if !sent {
					return nil
				}
				return u.offerFrom(next, items, shown)
			},
		},
	}
}

// repaste returns the input that puts the paths of the sent items in the place of their old ones. If the
// screen does not show the old text, it erases nothing and adds them. nowShown is then "".
func (u *uploader) repaste(items, sent []*item, shown string) (input []byte, nowShown string) {
	if erase := u.console.Backspaces(shown); erase != "" {
		input, nowShown = u.pasteAll(items)
		return append([]byte(erase), input...), nowShown
	}
	input, _ = u.pasteAll(sent)
	if shown != "" && !strings.HasSuffix(shown, " ") {
		// As a key, the space would be a command in vim's normal mode.
		input = append([]byte(u.console.AsPaste(" ")), input...)
	}
	return input, ""
}

// explain says why an item is not offered. The path of a device or the like is surely meant as text.
func (u *uploader) explain(it *item, why error) {
	if !errors.Is(why, drop.ErrSpecial) || it.standing != outside {
		u.console.Notify(refusalText(it, why))
	}
}
