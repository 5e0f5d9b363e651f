package regioncap

import (
	"context"
	"sync"
	"sync/atomic"

	"regioncap/engine/models/smolvlm"
	"regioncap/engine/search"
)

// tokensPerBatch closes a batch early, which bounds the cache when prompts or answers are long.
const tokensPerBatch = 6144

// writer merges concurrent calls into batches. Writing a token reads all the language model's weights, whether for one
// caption or for many. A batch waits only for calls that have already begun, so a lone call never waits.
type writer struct {
	model     *smolvlm.Model
	orders    chan *order
	announced atomic.Int64  // orders that have been neither taken nor withdrawn
	withdrawn chan struct{} // wakes a batch that may be waiting for nothing
	stopping  context.Context
	stop      func()
}

// order is one caption to write.
type order struct {
	search.Request
	tiles  smolvlm.Tiles
	prompt smolvlm.Prompt

	writer   *writer
	placed   bool
	finished chan struct{}
	result   search.Result
	err      error
}

func startWriter(model *smolvlm.Model) *writer {
	stopping, cancel := context.WithCancel(context.Background())
	w := &writer{model: model, orders: make(chan *order), withdrawn: make(chan struct{}, 1), stopping: stopping}
	var running sync.WaitGroup
	w.stop = func() {
		cancel()
		running.Wait()
	}
	running.Go(func() {
		for stopping.Err() == nil {
			session := model.NewSession()
			search.Generate(session, w.gather(session))
		}
	})
	return w
}

// gather encodes each order's photo as it comes, until the batch is full or no more are on their way.
func (w *writer) gather(session *smolvlm.Session) (batch []search.Request) {
	for tokens := 0; len(batch) == 0 || w.announced.Load() > 0 && len(batch) < BatchSize && tokens < tokensPerBatch; {
		select {
		case <-w.stopping.Done():
			return batch
		case <-w.withdrawn:
		case o := <-w.orders:
			w.announced.Add(-1)
			features, err := w.model.Encode(o.tiles)
			if err != nil {
				o.Done(search.Result{}, err)
				continue
			}
			o.Prompt, o.tiles = session.Show(o.prompt, features), smolvlm.Tiles{}
			batch, tokens = append(batch, o.Request), tokens+len(o.Prompt)+o.Beams*o.MaxTokens
		}
	}
	return batch
}

// announce tells the writer that an order is on its way. The caller fills it in and places it, and always withdraws it.
func (w *writer) announce(request search.Request) *order {
	w.announced.Add(1)
	o := &order{Request: request, writer: w, finished: make(chan struct{})}
	o.Done = func(result search.Result, err error) {
		o.result, o.err = result, err
		close(o.finished)
	}
	return o
}

// place returns once the writer has taken the order.
func (o *order) place(ctx context.Context) error {
	select {
	case o.writer.orders <- o:
		o.placed = true
		return nil
	case <-o.writer.stopping.Done():
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// withdraw ends the wait for an order that was never placed.
func (o *order) withdraw() {
	if o.placed {
		return
	}
	o.writer.announced.Add(-1)
	select {
	case o.writer.withdrawn <- struct{}{}:
	default:
	}
}

func (o *order) await(ctx context.Context) (search.Result, error) {
	select {
	case <-o.finished:
		return o.result, o.err
	case <-ctx.Done():
		return search.Result{}, ctx.Err()
	}
}
