package smolvlm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"regioncap/engine/box"
	"regioncap/engine/search"
)

const (
	rowsKept       = 2048 // of a reader's cache, from one turn to the next
	maxSentence    = 18   // tokens
	tokensCompared = 32   // of each region, for each token written
)

// Reader answers questions about the regions of one photo. It reads each region once, however many questions follow.
type Reader struct {
	ctx     context.Context
	session Session
	patches *Patches
	seen    map[box.Box]search.State // the start of a prompt, up to the region's last token
}

// Read lends use a Reader. Calls take turns, and one on the same photo as the last finds its regions already read.
func (ps *Patches) Read(ctx context.Context, use func(*Reader) error) error {
	var r *Reader
	select {
	case r = <-ps.model.readers:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { ps.model.readers <- r }()
	if r.patches != ps || r.session.cached > rowsKept {
		r.session.cached, r.session.features = 0, nil
		r.patches, r.seen = ps, map[box.Box]search.State{}
	}
	r.ctx = ctx
	return use(r)
}

// ask returns the step that puts a question about a region, and starts its answer.
func (r *Reader) ask(region box.Box, question, opening string) (search.Step, error) {
	m := r.session.model
	prompt := m.Prompt(Tiles{}, question, opening)
	shown := slices.Index(prompt, m.chat.image) + m.config.tokensPerTile()
	if err := cmp.Or(r.ctx.Err(), m.CheckLength(prompt, maxSentence)); err != nil {
		return search.Step{}, err
	}
	if r.seen[region] == nil {
		features, err := r.patches.Region(region)
		if err != nil {
			return search.Step{}, err
		}
		outcomes, err := r.session.Advance([]search.Step{{Feed: r.session.Show(prompt[:shown], features)}}, 1)
		if err != nil {
			return search.Step{}, err
		}
		r.seen[region] = outcomes[0].Next
	}
	return search.Step{From: r.seen[region], Feed: prompt[shown:]}, nil
}

// Likelihoods returns the log-probability that the answer about a region goes on from opening with each continuation.
func (r *Reader) Likelihoods(region box.Box, question, opening string, continuations []string) ([]float32, error) {
	step, err := r.ask(region, question, opening)
	if err != nil {
		return nil, err
	}
	tokens := make([][]int32, len(continuations))
	for i, text := range continuations {
		tokens[i] = r.session.model.Tokens(text)
	}
	scores, err := search.Score(resumed{&r.session, step.From}, step.Feed, tokens)
	sums := make([]float32, len(scores))
	for i, logProbs := range scores {
		for _, logProb := range logProbs {
			sums[i] += logProb
		}
	}
	return sums, err
}

// resumed is a decoder whose sequences start from a state.
type resumed struct {
	search.Decoder
	start search.State
}

func (d resumed) Advance(steps []search.Step, candidates int) ([]search.Outcome, error) {
	for i, step := range steps {
		if step.From == nil {
			steps[i].From = d.start
		}
	}
	return d.Decoder.Advance(steps, candidates)
}

// Continue returns the rest of a sentence that answers a question about all the regions at once. Each token is the one
// that they agree on most, of those that leave a text that allows accepts. Without a full stop, it was cut short.
func (r *Reader) Continue(regions []box.Box, question, opening string, allows func(rest string) bool) (rest string, err error) {
	m, steps := r.session.model, make([]search.Step, len(regions))
	for i, region := range regions {
		if steps[i], err = r.ask(region, question, opening); err != nil {
			return "", err
		}
	}
	var written []int32
	with := func(token int32) string {
		if token == m.EndToken() {
			return rest + "."
		}
		return m.Text(append(written, token)...)
	}
	for len(written) < maxSentence && !strings.Contains(rest, ".") {
		outcomes, err := r.session.Advance(steps, tokensCompared)
		if err := cmp.Or(err, r.ctx.Err()); err != nil {
			return "", err
		}
		agreed := consensus(outcomes)
		next := slices.IndexFunc(agreed, func(token int32) bool { return allows(with(token)) })
		if next < 0 {
			break
		}
		rest, written = with(agreed[next]), append(written, agreed[next])
		for i, outcome := range outcomes {
			steps[i] = search.Step{From: outcome.Next, Feed: agreed[next : next+1]}
		}
	}
	return rest, nil
}

// consensus orders tokens by the product of their probabilities. Where one is not listed, it is a little below the last.
func consensus(outcomes []search.Outcome) []int32 {
	gains := map[int32]float32{}
	for _, outcome := range outcomes {
		for _, c := range outcome.Best {
			gains[c.Token] += c.LogProb - outcome.Best[len(outcome.Best)-1].LogProb + 1
		}
	}
	return slices.SortedFunc(maps.Keys(gains), func(a, b int32) int {
		return cmp.Or(cmp.Compare(gains[b], gains[a]), cmp.Compare(a, b))
	})
}
