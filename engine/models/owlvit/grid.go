package owlvit

import (
	"math"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/engine/nn"
)

// grid is the part of the network that depends on the input's size.
type grid struct {
	Positions *engine.Weight // the whole class token, then each patch's position embedding
	Order     *engine.Weight // 0, 1, 2, ... for those rows
	Sequence  *engine.Weight
	side      int // in patches
}

func (m *Model) loadGrid(side int) (*grid, error) {
	prefix, width := m.config.Type+".vision_model.embeddings.", m.config.Vision.Width
	trained := m.Size() / m.config.Vision.PatchSize
	positions, err := m.checkpoint.Floats(prefix+"position_embedding.weight", 1+trained*trained, width)
	if err != nil {
		return nil, err
	}
	class, err := m.checkpoint.Floats(prefix+"class_embedding", width)
	if err != nil {
		return nil, err
	}
	for i := range class {
		class[i] += positions[i]
	}
	order := make([]int32, 1+side*side)
	for i := range order {
		order[i] = int32(i)
	}
	g := &grid{
		Positions: engine.Constant(width, append(class, interpolate(positions[width:], trained, side)...)),
		Order:     engine.Constant(1, order),
		Sequence:  nn.AllSeeAll(len(order)),
		side:      side,
	}
	return g, m.device.Load(nil, "", g)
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
func (g *grid) box(patch int, offsets []float32) box.Box {
	decode := func(offset float32, patches int) float32 {
		const epsilon = 1e-4
		prior := float64(patches) / float64(g.side)
		return Probability(offset + float32(math.Log((prior+epsilon)/(1-prior+epsilon))))
	}
	x, y := decode(offsets[0], patch%g.side+1), decode(offsets[1], patch/g.side+1)
	width, height := decode(offsets[2], 1), decode(offsets[3], 1)
	return box.Box{X1: x - width/2, Y1: y - height/2, X2: x + width/2, Y2: y + height/2}
}

// Probability is the sigmoid of a logit.
func Probability(logit float32) float32 { return float32(1 / (1 + math.Exp(-float64(logit)))) }
