package optable

import (
	"math"

	"regioncap/cgo"
)

type resize struct {
	Width    int    `word:"width"`
	Height   int    `word:"height"`
	ToWidth  int    `word:"to_width"`
	ToHeight int    `word:"to_height"`
	Filter   string `word:"filter" of:"bilinear, bicubic, lanczos"`
}

type filter struct {
	code   cgo.Filter
	radius float64
	weight func(distance float64) float64
}

var filters = map[string]filter{
	"bilinear": {cgo.Bilinear, 1, func(x float64) float64 { return 1 - x }},
	"bicubic": {cgo.Bicubic, 2, func(x float64) float64 {
		if x < 1 {
			return 1.5*x*x*x - 2.5*x*x + 1
		}
		return -0.5*x*x*x + 2.5*x*x - 4*x + 2
	}},
	"lanczos": {cgo.Lanczos, 3, func(x float64) float64 {
		if x == 0 {
			return 1
		}
		return 3 * math.Sin(math.Pi*x) * math.Sin(math.Pi*x/3) / (math.Pi * math.Pi * x * x)
	}},
}

// sample makes one of `to` places along an axis from the `from` that it had, each of which is a list of levels.
func (f filter) sample(place, from, to int, result []float64, source func(place int) []float64) {
	step := float64(from) / float64(to)
	center, stretch := (float64(place)+0.5)*step, max(step, 1)
	var total float64
	for i := max(int(center-f.radius*stretch), 0); i < from && float64(i) < center+f.radius*stretch; i++ {
		if distance := math.Abs(float64(i)+0.5-center) / stretch; distance < f.radius {
			weight := f.weight(distance)
			total += weight
			for j, level := range source(i) {
				result[j] += weight * level
			}
		}
	}
	for j := range result {
		result[j] = min(max(math.Round(result[j]/total), 0), 255)
	}
}

func (s *resize) build(t *trial) {
	f := filters[s.Filter]
	across := func(line []float64) []float64 {
		result := make([]float64, 3*s.ToWidth)
		for x := range s.ToWidth {
			f.sample(x, s.Width, s.ToWidth, result[3*x:][:3], func(x int) []float64 { return line[3*x:][:3] })
		}
		return result
	}
	pixels := t.input("pixels", cgo.Uint8, s.Height, 3*s.Width, t.below(256))
	const oneLevel = 1.5 / outlier
	out := t.output("out", cgo.Uint8, s.ToHeight, 3*s.ToWidth, oneLevel, func(row int, values, _ []float64) {
		// Levels are rounded and clipped between the two passes, so their order matters. This is Pillow's.
		if lost := s.Height - s.ToHeight; lost > 0 && lost > 2*(s.Width-s.ToWidth) {
			line := make([]float64, pixels.cols)
			f.sample(row, s.Height, s.ToHeight, line, pixels.row)
			copy(values, across(line))
		} else {
			f.sample(row, s.Height, s.ToHeight, values, func(y int) []float64 { return across(pixels.row(y)) })
		}
	})
	setOp(t, func() cgo.Resize { return cgo.Resize{Pixels: pixels.tensor, Out: out.tensor, Filter: f.code} })
}

type patches struct {
	Width  int `word:"width"` // grows to hold a patch, as the height does
	Height int `word:"height"`
	Size   int `word:"size"`
}

func (s *patches) build(t *trial) {
	scale, shift := [3]float32{0.015, 0.016, 0.017}, [3]float32{-1.8, -1.7, -1.5}
	pixels := t.input("pixels", cgo.Uint8, max(s.Height, s.Size), 3*max(s.Width, s.Size), t.below(256))
	line := 3 * s.Size
	across := pixels.cols / line
	out := t.output("out", t.activations, pixels.rows/s.Size*across, s.Size*line, noise[cgo.Float32], func(row int, values, _ []float64) {
		for i := range values {
			level := pixels.row(row/across*s.Size + i/line)[row%across*line+i%line]
			values[i] = level*float64(scale[i%3]) + float64(shift[i%3])
		}
	})
	setOp(t, func() cgo.Patches {
		return cgo.Patches{Pixels: pixels.tensor, Out: out.tensor, Size: int32(s.Size), Scale: scale, Shift: shift}
	})
}
