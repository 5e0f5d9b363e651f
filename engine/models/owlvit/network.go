package owlvit

import (
	"regioncap/engine"
	"regioncap/engine/nn"
)

// vision is CLIP's image tower. Its positions depend on the input's size, so they are part of a Detector.
type vision struct {
	Patches  nn.Linear  `tensor:"embeddings.patch_embedding,delicate"`
	PreNorm  nn.Norm    `tensor:"pre_layernorm"`
	Encoder  nn.Encoder `tensor:"encoder"`
	PostNorm nn.Norm    `tensor:"post_layernorm"`
	config   config
}

func newVision(c config) *vision {
	width := c.Vision.Width
	return &vision{
		Patches:  nn.Linear{Weight: engine.Filters(width, 3, c.Vision.PatchSize)},
		PreNorm:  nn.NewLayerNorm(width, c.Vision.Epsilon),
		Encoder:  nn.NewEncoder(c.Vision.Config),
		PostNorm: nn.NewLayerNorm(width, c.Vision.Epsilon),
		config:   c,
	}
}

// Forward returns each patch's token times the class token, [patches, width].
func (v *vision) Forward(p *engine.Plan, pixels engine.Tensor, g *grid) engine.Tensor {
	patches, positions, order := g.side*g.side, p.Weight(g.Positions), p.Weight(g.Order)
	embedded := v.Patches.Forward(p, p.Patches(pixels, v.config.Vision.PatchSize, v.config.pixels),
		engine.Then{Add: p.Rows(positions, 1, patches)})
	x := p.Gather(positions, order) // of which the class token's row stays
	p.Scatter(x, p.Rows(order, 1, patches), embedded)
	x = v.Encoder.Forward(p, v.PreNorm.ForwardFull(p, x), engine.Mask{Sequences: p.Weight(g.Sequence)})
	x = v.PostNorm.ForwardFull(p, x)
	return p.Multiply(p.Rows(x, 1, patches), p.Rows(x, 0, 1))
}

// heads turns each patch into a region.
type heads struct {
	Norm        nn.Norm   `tensor:"layer_norm"`
	Embed       nn.Linear `tensor:"class_head.dense0,delicate"`
	Calibration nn.Linear `tensor:"class_head.logit_shift+class_head.logit_scale,delicate"`
	Box0        nn.Linear `tensor:"box_head.dense0,delicate"`
	Box1        nn.Linear `tensor:"box_head.dense1,delicate"`
	Box2        nn.Linear `tensor:"box_head.dense2,delicate"`
}

func newHeads(c config) *heads {
	width := c.Vision.Width
	return &heads{
		Norm:        nn.NewLayerNorm(width, c.Vision.Epsilon),
		Embed:       nn.NewLinear(width, c.Projection),
		Calibration: nn.NewLinear(width, 1, 1),
		Box0:        nn.NewLinear(width, width),
		Box1:        nn.NewLinear(width, width),
		Box2:        nn.NewLinear(width, 4),
	}
}

// Forward returns, for each patch, an embedding of unit length, its logits' shift and scale, and its box's offsets.
func (h *heads) Forward(p *engine.Plan, x engine.Tensor) (embeddings, calibration, offsets engine.Tensor) {
	full, gelu := engine.Then{Full: true}, engine.Then{Activate: engine.GELU}
	x = h.Norm.Forward(p, x)
	return unitLength(p, h.Embed.Forward(p, x, full)),
		h.Calibration.Forward(p, x, full),
		h.Box2.Forward(p, h.Box1.Forward(p, h.Box0.Forward(p, x, gelu), gelu), full)
}

func unitLength(p *engine.Plan, x engine.Tensor) engine.Tensor {
	return p.Norm(x, engine.Norm{Kind: engine.UnitLength, Epsilon: 1e-6, Full: true})
}
