package smolvlm

import (
	"image"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/engine/nn"
	"regioncap/engine/photo"
)

// Patches is a photo as the vision encoder saw it. Any region's Features come from it without a second encoding.
type Patches struct {
	model  *Model
	size   image.Point // of the photo
	values []float32   // [patches, vision width]
}

// EncodePatches runs the vision encoder on a whole photo.
func (m *Model) EncodePatches(whole *photo.Photo) (*Patches, error) {
	tiles, err := m.Prepare(whole, false)
	if err != nil {
		return nil, err
	}
	values, err := m.toPatches.Do(tiles.pixels...)
	if err != nil {
		return nil, err
	}
	return &Patches{m, whole.Original, values[0]}, nil
}

// Region stretches the patches in a box over a square of side by side tokens, as if the box had been the photo.
func (ps *Patches) Region(region box.Box, side int) (Features, error) {
	m, c := ps.model, ps.model.config
	grid, bins := c.grid(), side*c.Shuffle
	features := make(Features, side*side*c.Text.Width)
	return features, m.device.Run(engine.Job{Stage: "captioner: region", Key: [...]any{m.vision, "region", side}, Record: func(p *engine.Plan) {
		pooled := p.RoIAlign(p.Floats("patches", grid*grid, c.Vision.Width), p.Floats("box", 1, 4), engine.Tensor{},
			engine.Pooling{Height: grid, Width: grid, OutHeight: bins, OutWidth: bins, Scale: float32(grid), Aligned: true})
		p.Output("tokens", m.vision.Connect(p, pooled, p.Ints("order", bins*bins, 1)))
	}}, engine.Data{
		"patches": ps.values, "box": nn.Fractions([]box.Box{region}, float32(ps.size.X), float32(ps.size.Y)),
		"order": shuffleOrder(1, bins, c.Shuffle), "tokens": []float32(features),
	})
}
