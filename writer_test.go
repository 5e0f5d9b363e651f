package regioncap

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"regioncap/engine"
	"regioncap/engine/models/smolvlm"
	"regioncap/engine/search"
)

// echo answers each prompt with its own last token, and has no room for more than fits.
type echo struct{ fits int }

func (echo) Show(prompt smolvlm.Prompt, _ smolvlm.Features) []int32 { return prompt }

func (e echo) Advance(steps []search.Step, _ int) (outcomes []search.Outcome, err error) {
	if len(steps) > e.fits {
		return nil, engine.ErrOutOfMemory
	}
	for _, step := range steps {
		outcomes = append(outcomes, search.Outcome{Best: []search.Candidate{{Token: step.Feed[len(step.Feed)-1]}}})
	}
	return outcomes, nil
}

func TestLackOfMemoryHalvesTheWritersBatch(t *testing.T) {
	for fits, wantErr := range map[int]error{2: nil, 0: engine.ErrOutOfMemory} {
		w := &writer{captions: 8, newSession: func() session { return echo{fits} }}
		batch := make([]*order, 8)
		for i := range batch {
			batch[i] = w.announce(search.Request{Beams: 1, MaxTokens: 1, Ends: func(int32) bool { return true }})
			batch[i].prompt = smolvlm.Prompt{int32(i)}
		}
		w.write(batch)
		assert.Equal(t, max(fits, 1), w.captions)
		for i, o := range batch {
			<-o.finished
			if assert.Equal(t, wantErr, o.err); wantErr == nil {
				assert.Equal(t, []int32{int32(i)}, o.result.Tokens)
			}
		}
	}
}
