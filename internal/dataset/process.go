package dataset

import (
	"context"
	"iter"
	"sync"
)

// Outcome is what became of an item.
type Outcome[R any] struct {
	Item
	Result R
}

// Process calls work on up to window items at once, and yields their outcomes in the items' order. An error from work
// becomes the item's Err. Once ctx ends, nothing more is yielded.
func Process[R any](
	ctx context.Context, items []Item, window int, work func(context.Context, Item) (R, error),
) iter.Seq[Outcome[R]] {
	return func(yield func(Outcome[R]) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		start := func(item Item) chan Outcome[R] {
			outcome, done := Outcome[R]{Item: item}, make(chan Outcome[R], 1)
			running.Go(func() {
				if item.Err == nil {
					outcome.Result, outcome.Err = work(ctx, item)
				}
				done <- outcome
			})
			return done
		}
		var pending []chan Outcome[R]
		// The first item goes alone, so that a job shows its first result at once.
		for waiting, room := items, 1; len(waiting)+len(pending) > 0; pending, room = pending[1:], window {
			for ; len(waiting) > 0 && len(pending) < room; waiting = waiting[1:] {
				pending = append(pending, start(waiting[0]))
			}
			if outcome := <-pending[0]; ctx.Err() != nil || !yield(outcome) {
				return
			}
		}
	}
}
