package regioncap

import (
	"context"
	"fmt"
)

// call keeps the promises of every method that takes a context. A network's run cannot be interrupted, so work gets a
// goroutine of its own, and is left to wind down if the context ends or the engine closes first.
func call[T any](ctx context.Context, e *Engine, work func(context.Context) (T, error)) (result T, err error) {
	defer rescue(&err)
	if err := e.interruption(ctx); err != nil {
		return result, err
	}
	working, stop := context.WithCancel(ctx)
	defer stop()
	var outcome struct {
		result T
		err    error
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer rescue(&outcome.err)
		outcome.result, outcome.err = work(working)
	}()
	select {
	case <-done:
		return outcome.result, outcome.err
	case <-ctx.Done():
	case <-e.open.Done():
	}
	return result, e.interruption(ctx)
}

func (e *Engine) interruption(ctx context.Context) error {
	if e.open.Err() != nil {
		return ErrClosed
	}
	return ctx.Err()
}

// rescue turns a panic into an error. A caller's own image.Image is enough to cause one.
func rescue(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("recovered from a panic: %v", cause)
	}
}

// inTurn runs an image encoder. Only a batch or two queue for the device, where they can no longer be dropped; the rest
// wait here, so that calls whose contexts end leave little work behind.
func inTurn[T any](ctx context.Context, e *Engine, encode func() (T, error)) (result T, err error) {
	if err := e.encoders.Acquire(ctx, 1); err != nil {
		return result, err
	}
	defer e.encoders.Release(1)
	return encode()
}
