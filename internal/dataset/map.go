package dataset

import (
	"context"
	"iter"
	"sync"
)

// Map calls work on up to window inputs at once, and yields the results in the inputs' order, each as soon as it can,
// even while the next input is slow to come. Once ctx ends nothing more is yielded. No work outlives the loop.
func Map[T, R any](ctx context.Context, inputs iter.Seq[T], window int, work func(context.Context, T) R) iter.Seq[R] {
	return func(yield func(R) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		arrivals := make(chan T, window)
		go func() { // not waited for, since it may be reading from a pipe
			defer close(arrivals)
			for input := range inputs {
				select {
				case arrivals <- input:
				case <-ctx.Done():
					return
				}
			}
		}()

		var pending []chan R
		room := 1 // the first input goes alone, so that a job shows its first result at once
		for more := (<-chan T)(arrivals); more != nil || len(pending) > 0; {
			var next <-chan T
			if len(pending) < room {
				next = more
			}
			var oldest chan R
			if len(pending) > 0 {
				oldest = pending[0]
			}
			select {
			case <-ctx.Done():
				return
			case input, open := <-next:
				if !open {
					more = nil
					continue
				}
				done := make(chan R, 1)
				running.Go(func() { done <- work(ctx, input) })
				pending = append(pending, done)
			case result := <-oldest:
				if ctx.Err() != nil || !yield(result) {
					return
				}
				pending, room = pending[1:], window
			}
		}
	}
}
