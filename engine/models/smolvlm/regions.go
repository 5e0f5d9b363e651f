package smolvlm

import (
	"image"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/engine/nn"
)

// Patches is a photo as the vision encoder saw it. Any region's Features come from it without a second encoding.
type Patches struct {
	model  *Model
	size   image.Point // of the photo
	values []float32   // [patches, vision width]
}

// EncodePatches runs the vision encoder on a whole photo from Prepare, whose own size is given.
func (m *Model) EncodePatches(tiles Tiles, size image.Point) (*Patches, error) {
	values, err := m.toPatches.Do(tiles.pixels[len(tiles.pixels)-1])
	if err != nil {
		return nil, err
	}
	return &Patches{m, size, values[0]}, nil
}

// Region stretches the patches in a box over a whole tile, by RoIAlign, as if the box had been the photo.
func (ps *Patches) Region(region box.Box) (Features, error) {
	m, c, grid := ps.model, ps.model.config, ps.model.config.grid()
	features := make([]float32, c.tokensPerTile()*c.Text.Width)
	return features, m.device.Run(engine.Job{Stage: "captioner: region", Key: [...]any{m.vision, "region"}, Record: func(p *engine.Plan) {
		pooled := p.RoIAlign(p.Floats("patches", grid*grid, c.Vision.Width), p.Floats("box", 1, 4), engine.Tensor{},
			engine.Pooling{Height: grid, Width: grid, OutHeight: grid, OutWidth: grid, Scale: float32(grid), Aligned: true})
		p.Output("tokens", m.vision.Connect(p, pooled, p.Ints("order", grid*grid, 1)))
	}}, engine.Data{
		"patches": ps.values, "box": nn.Fractions([]box.Box{region}, float32(ps.size.X), float32(ps.size.Y)),
		"order": shuffleOrder(1, grid, c.Shuffle), "tokens": features,
	})
}
