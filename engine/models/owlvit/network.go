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

// visionInputs is a batch of photos. Each has a row for its class token, then one for each patch.
type visionInputs struct {
	pixels               engine.Tensor // one photo below another
	places               engine.Tensor // each row's place in its photo
	patchRows, classRows engine.Tensor // for each patch, its row and its class token's
	sequences            engine.Tensor
}

// Forward returns each patch's token times its photo's class token, [patches, width].
func (v *vision) Forward(p *engine.Plan, in visionInputs, positions *engine.Weight) engine.Tensor {
	table := p.Weight(positions)
	embedded := v.Patches.Forward(p, p.Patches(in.pixels, v.config.Vision.PatchSize, v.config.pixels), engine.Then{Full: true})
	x := p.Gather(table, in.places) // of which the class tokens' rows stay
	p.Scatter(x, in.patchRows, p.Add(embedded, p.Rows(table, 1, positions.Rows()-1)))
	x = v.Encoder.Forward(p, v.PreNorm.ForwardFull(p, x), engine.Mask{Sequences: in.sequences})
	x = v.PostNorm.ForwardFull(p, x)
	return p.Multiply(p.Gather(x, in.patchRows), p.Gather(x, in.classRows))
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
