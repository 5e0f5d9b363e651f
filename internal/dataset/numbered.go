package dataset

import (
	"context"
	"iter"
	"strconv"
)

// ProcessByIndex is Process for work that knows more of an item than its name, such as the row that it came from.
func ProcessByIndex[R any](
	ctx context.Context, items []Item, window int, work func(ctx context.Context, index int) (R, error),
) iter.Seq[Outcome[R]] {
	numbered := make([]Item, len(items))
	for i, item := range items {
		numbered[i] = Item{Name: item.Name, Path: strconv.Itoa(i), Err: item.Err}
	}
	return Process(ctx, numbered, window, func(ctx context.Context, item Item) (R, error) {
		index, _ := strconv.Atoi(item.Path) // written just above
		return work(ctx, index)
	})
}
