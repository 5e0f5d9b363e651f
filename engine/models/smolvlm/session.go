package smolvlm

import (
	"slices"

	"regioncap/engine"
	"regioncap/engine/search"
)

// One run of the language model takes as many steps as fit these for each caption of the device's batch, and at least
// one, which bounds its scratch memory.
const (
	tokensPerCaption = 40
	logitsPerCaption = 4
)

// Session is a search.Decoder for one batch of prompts. A search.State lists its tokens' rows in the cache.
type Session struct {
	model    *Model
	cache    *engine.Array
	features [][]float32 // the photos' tokens: number i is fed as token -1-i
	cached   int         // rows of the cache in use
}

// NewSession starts a batch. It takes over the model's cache, so the previous session must be done.
func (m *Model) NewSession() *Session { return &Session{model: m, cache: m.cache} }

// Show fills a prompt's placeholders with a photo, and returns the tokens to feed.
func (s *Session) Show(prompt Prompt, features Features) []int32 {
	tokens, width := slices.Clone(prompt), s.model.config.Text.Width
	for i, token := range tokens {
		if token == s.model.chat.image {
			tokens[i] = int32(-1 - len(s.features))
			s.features, features = append(s.features, features[:width]), features[width:]
		}
	}
	return tokens
}

// Advance implements search.Decoder.
func (s *Session) Advance(steps []search.Step, candidates int) ([]search.Outcome, error) {
	outcomes := make([]search.Outcome, 0, len(steps))
	for len(steps) > 0 {
		var b batch
		for len(steps) > 0 && s.fits(&b, steps[0]) {
			s.add(&b, steps[0])
			steps = steps[1:]
		}
		if err := s.run(&b, engine.Bucket(candidates)); err != nil {
			return nil, err
		}
		outcomes = append(outcomes, b.outcomes...)
	}
	return outcomes, nil
}

// batch is the data of one run, named as in llamaInputs.
type batch struct {
	tokens, positions, imageRows, cacheRows, sequences, keyRows, wanted, asked []int32
	features                                                                   []float32

	outcomes []search.Outcome
}

func (s *Session) fits(b *batch, step search.Step) bool {
	const fewest = 24 // even a small batch may score many continuations
	_, captions := s.model.Batch()
	captions = max(captions, fewest)
	return len(b.outcomes) == 0 || len(b.tokens)+len(step.Feed) <= captions*tokensPerCaption &&
		len(b.wanted)+max(len(step.Ask), 1) <= captions*logitsPerCaption
}

func (s *Session) add(b *batch, step search.Step) {
	first, state := len(b.tokens), slices.Clip(step.From)
	for _, token := range step.Feed {
		if token < 0 {
			b.imageRows, b.features = append(b.imageRows, int32(len(b.tokens))), append(b.features, s.features[-1-token]...)
			token = s.model.chat.image
		}
		b.tokens, b.positions = append(b.tokens, token), append(b.positions, int32(len(state)))
		b.cacheRows, state = append(b.cacheRows, int32(s.cached)), append(state, int32(s.cached))
		s.cached++
	}
	span := engine.Span{FirstQuery: first, Queries: len(step.Feed), FirstKey: len(b.keyRows), Keys: len(state)}
	b.sequences, b.keyRows = span.AppendTo(b.sequences), append(b.keyRows, state...)

	asked := step.Ask
	if len(asked) == 0 {
		asked = []int32{0} // the last row is wanted all the same, for its candidates
	}
	for i, token := range asked {
		b.wanted, b.asked = append(b.wanted, int32(len(b.tokens)-len(asked)+i)), append(b.asked, token)
	}
	b.outcomes = append(b.outcomes, search.Outcome{Next: state, Answers: make([]float32, len(step.Ask))})
}

func (s *Session) run(b *batch, candidates int) error {
	if err := s.cache.Resize(s.cached); err != nil {
		return err
	}
	best, logProbs := make([]int32, len(b.wanted)*candidates), make([]float32, len(b.wanted)*candidates)
	answers := make([]float32, len(b.wanted))
	err := s.model.device.Run(s.decodingJob(b, candidates), engine.Data{
		"tokens": b.tokens, "positions": b.positions, "features": b.features, "image rows": b.imageRows,
		"cache rows": b.cacheRows, "sequences": b.sequences, "key rows": b.keyRows, "wanted": b.wanted, "asked": b.asked,
		"best": best, "log-probabilities": logProbs, "answers": answers,
	})
	if err != nil {
		return err
	}
	row := 0
	for i := range b.outcomes {
		outcome := &b.outcomes[i]
		row += max(copy(outcome.Answers, answers[row:]), 1)
		for at := (row - 1) * candidates; at < row*candidates && best[at] >= 0; at++ {
			outcome.Best = append(outcome.Best, search.Candidate{Token: best[at], LogProb: logProbs[at]})
		}
	}
	return nil
}

func (s *Session) decodingJob(b *batch, candidates int) engine.Job {
	const fewestKeys = 4096 // their list is small, so one size serves most batches
	m, rows, wanted := s.model, engine.Bucket(len(b.tokens)), engine.Bucket(len(b.wanted))
	keys := engine.Bucket(max(len(b.keyRows), fewestKeys))
	stage := "captioner: answer"
	if len(b.features) > 0 {
		stage = "captioner: prompt"
	}
	return engine.Job{Stage: stage, Key: [...]any{s.cache, rows, wanted, keys, candidates}, Record: func(p *engine.Plan) {
		logits := m.llama.Forward(p, llamaInputs{
			tokens: p.Ints("tokens", rows, 1), positions: p.Ints("positions", rows, 1),
			features: p.Floats("features", rows, m.config.Text.Width), imageRows: p.Ints("image rows", rows, 1),
			cache: p.Array(s.cache), cacheRows: p.Ints("cache rows", rows, 1),
			mask: engine.Mask{
				Sequences: p.Ints("sequences", rows, engine.SpanSize), KeyRows: p.Ints("key rows", keys, 1), Causal: true,
			},
			wanted: p.Ints("wanted", wanted, 1),
		})
		ranking := p.TopK(logits, candidates, true, p.Ints("asked", wanted, 1))
		p.Output("best", ranking.Indices)
		p.Output("log-probabilities", ranking.Values)
		p.Output("answers", ranking.Answers)
	}}
}
