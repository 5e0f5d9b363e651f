package oscar

import (
	"slices"

	"regioncap/engine"
	"regioncap/engine/nn"
	"regioncap/engine/search"
)

// decoder is a search.Decoder for one photo. A search.State lists its caption's rows in the model's cache.
type decoder struct {
	*Model
	photo  []int32 // the rows of the tags and regions, which never see the caption and so serve every beam
	cached int     // rows in use
}

// forward runs the layers on x, after writing its keys and values to the listed rows of the cache.
func (n *network) forward(p *engine.Plan, x, cache, rows engine.Tensor, mask engine.Mask) engine.Tensor {
	for i, l := range n.Layers {
		k, v := p.Columns(cache, 2*i*n.Width, n.Width), p.Columns(cache, (2*i+1)*n.Width, n.Width)
		p.Scatter(k, rows, l.Self.Key.Forward(p, x, engine.Then{}))
		p.Scatter(v, rows, l.Self.Value.Forward(p, x, engine.Then{}))
		x = l.Feed.Forward(p, nn.Tokens{Values: l.Self.Attend(p, x, x, k, v, mask)}).Values
	}
	return x
}

// read starts the cache with a photo's tags and regions.
func (m *Model) read(tags []int32, features []float32) (*decoder, error) {
	n := m.network
	d := &decoder{Model: m, cached: len(tags) + len(features)/n.Regions.Weight.Cols()}
	for row := range d.cached {
		d.photo = append(d.photo, int32(row))
	}
	if err := m.cache.Resize(d.cached); err != nil {
		return nil, err
	}
	const rows = mostTags + mostRegions
	return d, m.device.Run(engine.Job{Stage: "captioner: prompt", Key: m, Record: func(p *engine.Plan) {
		// The regions' rows start as padding tokens.
		x := n.Embed(p, p.Ints("tokens", rows, 1), p.Rows(p.Weight(n.Positions), firstTagAt, mostTags), 1)
		regions := n.Regions.Forward(p, p.Floats("features", mostRegions, n.Regions.Weight.Cols()), engine.Then{Full: true})
		if n.RegionsNorm != nil {
			regions = n.RegionsNorm.ForwardFull(p, regions)
		}
		p.Scatter(x, p.Ints("region rows", mostRegions, 1), regions)
		n.forward(p, x, p.Array(m.cache), p.Ints("rows", rows, 1), engine.Mask{Sequences: p.Ints("sequences", 1, engine.SpanSize)})
	}}, engine.Data{
		"tokens": append(tags, make([]int32, d.cached-len(tags))...), "features": features, "region rows": d.photo[len(tags):],
		"rows": d.photo, "sequences": engine.Span{Queries: d.cached, Keys: d.cached}.AppendTo(nil),
	})
}

// Advance feeds each step's one token with a [MASK] after it, and reads the mask's logits. Only the token is kept.
func (d *decoder) Advance(steps []search.Step, candidates int) ([]search.Outcome, error) {
	var tokens, positions, rows, sequences, keyRows, masks []int32
	outcomes := make([]search.Outcome, len(steps))
	for i, step := range steps {
		position, row, maskRow := int32(len(step.From)), int32(d.cached+i), int32(d.cached+len(steps)+i)
		outcomes[i].Next = append(slices.Clip(step.From), row)
		keys := slices.Concat(d.photo, outcomes[i].Next, []int32{maskRow})
		sequences = engine.Span{FirstQuery: 2 * i, Queries: 2, FirstKey: len(keyRows), Keys: len(keys)}.AppendTo(sequences)
		tokens, positions = append(tokens, step.Feed[0], d.pieces.Mask), append(positions, position, position+1)
		rows, keyRows, masks = append(rows, row, maskRow), append(keyRows, keys...), append(masks, int32(2*i+1))
	}
	if err := d.cache.Resize(d.cached + 2*len(steps)); err != nil {
		return nil, err
	}
	d.cached += len(steps)
	best, logProbs := make([]int32, len(steps)*candidates), make([]float32, len(steps)*candidates)
	err := d.device.Run(d.job(engine.Bucket(len(steps)), candidates), engine.Data{
		"tokens": tokens, "positions": positions, "rows": rows, "sequences": sequences, "key rows": keyRows, "masks": masks,
		"best": best, "log-probabilities": logProbs,
	})
	for i, token := range best {
		if o := &outcomes[i/candidates]; token >= 0 {
			o.Best = append(o.Best, search.Candidate{Token: token, LogProb: logProbs[i]})
		}
	}
	return outcomes, err
}

func (m *Model) job(beams, candidates int) engine.Job {
	const mostKeys = mostTags + mostRegions + mostTokens + 1
	n := m.network
	return engine.Job{Stage: "captioner: answer", Key: [...]any{m, beams, candidates}, Record: func(p *engine.Plan) {
		x := n.Embed(p, p.Ints("tokens", 2*beams, 1), p.Gather(p.Weight(n.Positions), p.Ints("positions", 2*beams, 1)), 0)
		x = n.forward(p, x, p.Array(m.cache), p.Ints("rows", 2*beams, 1), engine.Mask{
			Sequences: p.Ints("sequences", beams, engine.SpanSize), KeyRows: p.Ints("key rows", beams*mostKeys, 1), Causal: true,
		})
		x = n.Transform.Forward(p, p.Gather(x, p.Ints("masks", beams, 1)), engine.Then{Activate: engine.GELU, Full: true})
		ranking := p.TopK(n.Logits.Forward(p, n.Norm.Forward(p, x), engine.Then{Full: true}), candidates, true, engine.Tensor{})
		p.Output("best", ranking.Indices)
		p.Output("log-probabilities", ranking.Values)
	}}
}
