package owlvit

import (
	"math"
	"slices"

	"regioncap/engine"
	"regioncap/engine/box"
)

// grid is the number of patches along the input's side.
type grid int

func (g grid) patches() int { return int(g * g) }

// trainedPositions reads the whole class token, then each patch's position embedding.
func trainedPositions(checkpoint *engine.Checkpoint, c config) ([]float32, error) {
	prefix, width := c.Type+".vision_model.embeddings.", c.Vision.Width
	positions, err := checkpoint.Floats(prefix+"position_embedding.weight", 1+c.grid(c.Vision.ImageSize).patches(), width)
	if err != nil {
		return nil, err
	}
	class, err := checkpoint.Floats(prefix+"class_embedding", width)
	for i, value := range class {
		positions[i] += value
	}
	return positions, err
}

// loadPositions fits the trained positions to a grid, and puts them on the device.
func (m *Model) loadPositions(g grid) (*engine.Weight, error) {
	width, trained := m.config.Vision.Width, m.config.grid(m.Size())
	positions := engine.Constant(width, slices.Concat(m.positions[:width], interpolate(m.positions[width:], int(trained), int(g))))
	return positions, m.device.Load(nil, "", positions)
}

// rows returns the data of visionInputs for so many photos.
func (g grid) rows(photos int) (places, patchRows, classRows []int32) {
	tokens := int32(1 + g.patches())
	for row := range int32(photos) * tokens {
		place := row % tokens
		if places = append(places, place); place > 0 {
			patchRows, classRows = append(patchRows, row), append(classRows, row-place)
		}
	}
	return places, patchRows, classRows
}

// interpolate resamples a square of vectors, as PyTorch's bicubic mode does.
func interpolate(vectors []float32, from, to int) []float32 {
	if from == to {
		return vectors
	}
	width := len(vectors) / (from * from)
	resampled := make([]float32, to*to*width)
	for cell := range to * to {
		sums := resampled[cell*width:][:width]
		for _, y := range cubicTaps(cell/to, from, to) {
			for _, x := range cubicTaps(cell%to, from, to) {
				for i, value := range vectors[(y.index*from+x.index)*width:][:width] {
					sums[i] += y.weight * x.weight * value
				}
			}
		}
	}
	return resampled
}

type tap struct {
	index  int
	weight float32
}

func cubicTaps(index, from, to int) (taps [4]tap) {
	const a = -0.75
	center := (float64(index)+0.5)*float64(from)/float64(to) - 0.5
	for i := range taps {
		source := int(math.Floor(center)) - 1 + i
		x := math.Abs(center - float64(source))
		weight := ((a+2)*x-(a+3))*x*x + 1
		if x > 1 {
			weight = ((x-5)*x+8)*x*a - 4*a
		}
		taps[i] = tap{min(max(source, 0), from-1), float32(weight)}
	}
	return taps
}

// box decodes a patch's offsets, which are logits relative to a patch-sized box at its far corner. The result is in
// fractions of the input.
func (g grid) box(patch int, offsets []float32) box.Box {
	decode := func(offset float32, patches int) float32 {
		const epsilon = 1e-4
		prior := float64(patches) / float64(g)
		return Probability(offset + float32(math.Log((prior+epsilon)/(1-prior+epsilon))))
	}
	x, y := decode(offsets[0], patch%int(g)+1), decode(offsets[1], patch/int(g)+1)
	width, height := decode(offsets[2], 1), decode(offsets[3], 1)
	return box.Box{X1: x - width/2, Y1: y - height/2, X2: x + width/2, Y2: y + height/2}
}

// Probability is the sigmoid of a logit.
func Probability(logit float32) float32 { return float32(1 / (1 + math.Exp(-float64(logit)))) }
