package smolvlm

import (
	"regioncap/engine"
	"regioncap/engine/nn"
)

// vision is SigLIP, and the connector that folds its patches into the language model's tokens.
type vision struct {
	Patches   nn.Linear      `tensor:"vision_model.embeddings.patch_embedding,delicate"`
	Positions *engine.Weight `tensor:"vision_model.embeddings.position_embedding.weight"`
	Encoder   nn.Encoder     `tensor:"vision_model.encoder"`
	Norm      nn.Norm        `tensor:"vision_model.post_layernorm"`
	Connector nn.Linear      `tensor:"connector.modality_projection.proj,delicate"`

	config config
}

func newVision(c config) *vision {
	width, patches := c.Vision.Width, c.grid()*c.grid()
	return &vision{
		Patches:   nn.Linear{Weight: engine.Filters(width, 3, c.Vision.PatchSize), Bias: engine.Vector(width)},
		Positions: engine.Table(patches, width),
		Encoder:   nn.NewEncoder(c.Vision.Config),
		Norm:      nn.NewLayerNorm(width, c.Vision.Epsilon),
		Connector: nn.NewProjection(width*c.Shuffle*c.Shuffle, c.Text.Width),
		config:    c,
	}
}

// Forward maps tiles, one below another, to their patches, [patches, width].
func (v *vision) Forward(p *engine.Plan, pixels, sequences engine.Tensor) engine.Tensor {
	x := p.Patches(pixels, v.config.Vision.PatchSize, v.config.pixels.Normalization)
	x = p.Add(v.Patches.Forward(p, x, engine.Then{Full: true}), p.Weight(v.Positions))
	return v.Norm.ForwardFull(p, v.Encoder.Forward(p, x, engine.Mask{Sequences: sequences}))
}

// Connect folds patches, in their shuffleOrder, into the language model's tokens, [tokens, text width].
func (v *vision) Connect(p *engine.Plan, patches, order engine.Tensor) engine.Tensor {
	return v.Connector.Forward(p, p.Reshape(p.Gather(patches, order), v.Connector.Weight.Cols()), engine.Then{Full: true})
}

// shuffleOrder lists the patches of so many grids square by square, so that each square can be read as one long row.
func shuffleOrder(grids, grid, side int) (order []int32) {
	for top := 0; top < grids*grid; top += side {
		for left := 0; left < grid; left += side {
			for i := range side * side {
				order = append(order, int32((top+i/side)*grid+left+i%side))
			}
		}
	}
	return order
}
