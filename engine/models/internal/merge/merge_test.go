package merge

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
)

// negator notes the size of each batch, and has no room for more than fits.
type negator struct {
	fits  int
	sizes []int
}

func (n *negator) run(inputs []int) (outputs []int, err error) {
	if n.sizes = append(n.sizes, len(inputs)); len(inputs) > n.fits {
		return nil, engine.ErrOutOfMemory
	}
	for _, in := range inputs {
		outputs = append(outputs, -in)
	}
	return outputs, nil
}

func TestBatchesArePowersOfTwoWithinTheLimit(t *testing.T) {
	n := negator{fits: 100}
	outputs, err := New(6, n.run).Do(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)
	require.NoError(t, err)
	assert.Equal(t, []int{-1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11}, outputs)
	assert.Equal(t, []int{4, 4, 2, 1}, n.sizes)
}

func TestALoneCallRunsAtOnceAndThoseBehindItMerge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, proceed := negator{fits: 100}, make(chan struct{})
		queue := New(8, func(inputs []int) ([]int, error) {
			<-proceed
			return n.run(inputs)
		})
		var calls sync.WaitGroup
		for i := range 5 {
			calls.Go(func() {
				outputs, err := queue.Do(i)
				assert.NoError(t, err)
				assert.Equal(t, []int{-i}, outputs)
			})
			synctest.Wait()
		}
		close(proceed)
		calls.Wait()
		assert.Equal(t, []int{1, 4}, n.sizes)
	})
}

func TestLackOfMemoryHalvesTheBatch(t *testing.T) {
	n := negator{fits: 2}
	outputs, err := New(8, n.run).Do(1, 2, 3, 4, 5, 6, 7, 8)
	require.NoError(t, err)
	assert.Equal(t, []int{-1, -2, -3, -4, -5, -6, -7, -8}, outputs)
	assert.Equal(t, []int{8, 4, 2, 2, 2, 2}, n.sizes)

	_, err = New(8, new(negator).run).Do(1, 2)
	assert.ErrorIs(t, err, engine.ErrOutOfMemory)
}

func TestOtherErrorsAreNotRetried(t *testing.T) {
	broken, runs := errors.New("broken"), 0
	_, err := New(2, func([]int) ([]int, error) { runs++; return nil, broken }).Do(1, 2)
	assert.ErrorIs(t, err, broken)
	assert.Equal(t, 1, runs)
}
