// Package merge turns concurrent calls to an image encoder into batches.
package merge

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"sync"

	"regioncap/engine"
)

// Queue runs a function on whatever inputs are waiting when its turn comes, so a lone call never waits for company.
// Batches are powers of two: a few plans then serve them all, and none has padding to compute.
type Queue[In, Out any] struct {
	run  func([]In) ([]Out, error)
	turn chan struct{} // held by the caller that is running a batch

	mu      sync.Mutex
	limit   int
	waiting []*call[In, Out]
}

type call[In, Out any] struct {
	in   In
	out  Out
	err  error
	done chan struct{}
}

// New returns a queue for batches of up to limit inputs. The limit halves whenever the device runs out of memory.
func New[In, Out any](limit int, run func([]In) ([]Out, error)) *Queue[In, Out] {
	return &Queue[In, Out]{run: run, turn: make(chan struct{}, 1), limit: limit}
}

// Do returns each input's result. It is safe for concurrent use.
func (q *Queue[In, Out]) Do(inputs ...In) (outputs []Out, err error) {
	calls := make([]*call[In, Out], len(inputs))
	for i, in := range inputs {
		calls[i] = &call[In, Out]{in: in, done: make(chan struct{})}
	}
	q.mu.Lock()
	q.waiting = append(q.waiting, calls...)
	q.mu.Unlock()

	for len(calls) > 0 {
		select {
		case <-calls[0].done:
			outputs, err, calls = append(outputs, calls[0].out), cmp.Or(err, calls[0].err), calls[1:]
		case q.turn <- struct{}{}:
			select {
			case <-calls[0].done: // leave the others' work to them
			default:
				q.runBatch()
			}
			<-q.turn
		}
	}
	return outputs, err
}

func (q *Queue[In, Out]) runBatch() {
	q.mu.Lock()
	batch := slices.Clone(q.waiting[:1<<(bits.Len(uint(min(len(q.waiting), q.limit)))-1)])
	q.mu.Unlock()

	inputs := make([]In, len(batch))
	for i, c := range batch {
		inputs[i] = c.in
	}
	outputs, err := q.run(inputs)

	q.mu.Lock()
	defer q.mu.Unlock()
	if errors.Is(err, engine.ErrOutOfMemory) && len(batch) > 1 {
		q.limit = len(batch) / 2
		return
	}
	q.waiting = slices.Delete(q.waiting, 0, len(batch))
	for i, c := range batch {
		if c.err = err; err == nil {
			c.out = outputs[i]
		}
		close(c.done)
	}
}

// Share returns input i's part of an output that n inputs filled. It keeps no other input's part in memory.
func Share(output []float32, i, n int) []float32 {
	if n == 1 {
		return output
	}
	size := len(output) / n
	return slices.Clone(output[i*size:][:size])
}
