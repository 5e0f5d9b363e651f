package smolvlm

import (
	"slices"

	"regioncap/engine"
	"regioncap/engine/models/internal/merge"
	"regioncap/engine/nn"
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

// Encode runs the vision encoder on each tile of each photo. Concurrent calls share a batch where the device gains by it.
func (m *Model) Encode(photos ...Tiles) ([]Features, error) {
	var pixels [][]uint8
	for _, tiles := range photos {
		pixels = append(pixels, tiles.pixels...)
	}
	tokens, err := m.toTokens.Do(pixels...)
	if err != nil {
		return nil, err
	}
	features := make([]Features, len(photos))
	for i, tiles := range photos {
		features[i], tokens = slices.Concat(tokens[:len(tiles.pixels)]...), tokens[len(tiles.pixels):]
	}
	return features, nil
}

// newEncoder returns a queue that maps tiles to their "tokens" or to their "patches", of which each has size values.
func (m *Model) newEncoder(batch int, output string, size int) *merge.Queue[[]uint8, []float32] {
	side, grid := m.config.Vision.ImageSize, m.config.grid()
	return merge.New(batch, func(tiles [][]uint8) ([][]float32, error) {
		n, values := len(tiles), make([]float32, len(tiles)*size)
		err := m.device.Run(engine.Job{Stage: "captioner: image", Key: [...]any{m.vision, n}, Record: func(p *engine.Plan) {
			patches := m.vision.Forward(p, p.Pixels("pixels", side, n*side), p.Ints("sequences", n, engine.SpanSize))
			p.Output("patches", patches)
			p.Output("tokens", m.vision.Connect(p, patches, p.Ints("order", n*grid*grid, 1)))
		}}, engine.Data{
			"pixels": slices.Concat(tiles...), "sequences": nn.Apart(n, grid*grid), "order": shuffleOrder(n, grid, m.config.Shuffle),
			output: values,
		})
		shares := make([][]float32, n)
		for i := range shares {
			shares[i] = merge.Share(values, i, n)
		}
		return shares, err
	})
}
