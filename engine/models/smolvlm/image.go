package smolvlm

import (
	"regioncap/engine"
	"regioncap/engine/photo"
)

// Tiles is a photo cut to the encoder's size: a grid of high-resolution tiles, which may be empty, then the whole photo.
type Tiles struct {
	pixels     [][]uint8
	rows, cols int
}

// Features is a photo as the language model reads it: the tokens of each of its tiles, in order.
type Features []float32

// Resolution is the shortest side past which a larger photo gives Prepare no more detail.
func (m *Model) Resolution(tiled bool) int {
	if tiled {
		return m.config.pixels.Tiled.LongestEdge
	}
	return m.config.Vision.ImageSize
}

// Prepare resizes a photo for Encode, and if tiled is set also cuts it into high-resolution tiles.
func (m *Model) Prepare(whole *photo.Photo, tiled bool) (tiles Tiles, err error) {
	side := m.config.Vision.ImageSize
	if tiled {
		if whole, err = m.stretchToGrid(whole); err != nil {
			return Tiles{}, err
		}
		if whole.Width > side || whole.Height > side {
			tiles = cut(whole, side)
		}
	}
	if whole, err = m.device.Resize(whole, side, side, engine.Lanczos); err != nil {
		return Tiles{}, err
	}
	tiles.pixels = append(tiles.pixels, whole.Pix)
	return tiles, nil
}

// stretchToGrid resizes twice, as the model's processor does: to its longest edge, then up to whole tiles.
func (m *Model) stretchToGrid(p *photo.Photo) (*photo.Photo, error) {
	side := m.config.Vision.ImageSize
	width, height := scaleLongest(p.Original.X, p.Original.Y, m.config.pixels.Tiled.LongestEdge, 2)
	p, err := m.device.Resize(p, width, height, engine.Lanczos)
	if err != nil {
		return nil, err
	}
	width, height = scaleLongest(width, height, roundUp(max(width, height), side), side)
	return m.device.Resize(p, width, height, engine.Lanczos)
}

// scaleLongest gives the longer side a new length. The shorter keeps the aspect ratio, rounded up to a multiple.
func scaleLongest(width, height, longest, multiple int) (int, int) {
	aspect := float64(width) / float64(height)
	if width >= height {
		return longest, roundUp(int(float64(longest)/aspect), multiple)
	}
	return roundUp(int(float64(longest)*aspect), multiple), longest
}

// roundUp never returns 0.
func roundUp(size, multiple int) int { return (max(size, 1) + multiple - 1) / multiple * multiple }

func cut(p *photo.Photo, side int) Tiles {
	tiles := Tiles{rows: p.Height / side, cols: p.Width / side}
	for i := range tiles.rows * tiles.cols {
		top, left := i/tiles.cols*side, i%tiles.cols*side
		pixels := make([]uint8, 0, 3*side*side)
		for y := top; y < top+side; y++ {
			pixels = append(pixels, p.Pix[3*(y*p.Width+left):][:3*side]...)
		}
		tiles.pixels = append(tiles.pixels, pixels)
	}
	return tiles
}

// Encode runs the vision encoder on each tile.
func (m *Model) Encode(tiles Tiles) (Features, error) {
	side, size := m.config.Vision.ImageSize, m.config.tokensPerTile()*m.config.Text.Width
	job := engine.Job{Stage: "captioner: image", Key: m.vision, Record: func(p *engine.Plan) {
		p.Output("tokens", m.vision.Forward(p, p.Pixels("pixels", side, side)))
	}}
	features := make([]float32, len(tiles.pixels)*size)
	for i, pixels := range tiles.pixels {
		if err := m.device.Run(job, engine.Data{"pixels": pixels, "tokens": features[i*size:][:size]}); err != nil {
			return nil, err
		}
	}
	return features, nil
}
