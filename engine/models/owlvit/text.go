package owlvit

import (
	"regioncap/engine"
	"regioncap/engine/nn"
)

// text is CLIP's text tower. It runs once for each label, so int8 would save nothing.
type text struct {
	Tokens     *engine.Weight `tensor:"text_model.embeddings.token_embedding.weight"`
	Positions  *engine.Weight `tensor:"text_model.embeddings.position_embedding.weight"`
	Encoder    nn.Encoder     `tensor:"text_model.encoder,delicate"`
	Norm       nn.Norm        `tensor:"text_model.final_layer_norm"`
	Projection nn.Linear      `tensor:"text_projection,delicate"`
}

func newText(c config) *text {
	width := c.Text.Width
	return &text{
		Tokens:     engine.Table(c.Text.Vocabulary, width),
		Positions:  engine.Table(c.Text.Context, width),
		Encoder:    nn.NewEncoder(c.Text.Config),
		Norm:       nn.NewLayerNorm(width, c.Text.Epsilon),
		Projection: nn.NewProjection(width, c.Projection),
	}
}

// Forward returns an embedding of unit length for each sequence, from the rows of their last tokens.
func (t *text) Forward(p *engine.Plan, tokens, positions, sequences, lastRows engine.Tensor) engine.Tensor {
	x := p.Add(p.Gather(p.Weight(t.Tokens), tokens), p.Gather(p.Weight(t.Positions), positions))
	x = t.Encoder.Forward(p, x, engine.Mask{Sequences: sequences, Causal: true})
	return unitLength(p, t.Projection.Forward(p, t.Norm.Forward(p, p.Gather(x, lastRows)), engine.Then{Full: true}))
}
