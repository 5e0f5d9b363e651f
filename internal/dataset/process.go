package dataset

import (
	"context"
	"iter"
)

// Outcome is what became of an item.
type Outcome[R any] struct {
	Item
	Result R
}

// Process is Map over the indices of items. It passes over an item that has an Err, and an error from work becomes one.
func Process[R any](
	ctx context.Context, items []Item, window int, work func(ctx context.Context, index int) (R, error),
) iter.Seq[Outcome[R]] {
	indices := func(yield func(int) bool) {
		for i := range items {
			if !yield(i) {
				return
			}
		}
	}
	return Map(ctx, indices, window, func(ctx context.Context, i int) Outcome[R] {
		outcome := Outcome[R]{Item: items[i]}
		if outcome.Err == nil {
			outcome.Result, outcome.Err = work(ctx, i)
		}
		return outcome
	})
}
