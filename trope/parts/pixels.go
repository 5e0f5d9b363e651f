package parts

import (
	"iter"
	"math"

	"regioncap/engine/box"
	"regioncap/engine/photo"
)

// Pixels are read on grids of these many points a side, whatever the size of the box.
const (
	photoGrid  = 64
	objectGrid = 40
	partGrid   = 14
)

// sample is a pixel, and where it lies in its box: from -1 to 1 on each axis.
type sample struct {
	color rgb
	x, y  float64
}

// grid reads a box, given in the original photo's pixels, and skips points outside the photo.
func grid(pixels *photo.Photo, area box.Box, side int) iter.Seq[sample] {
	area = area.Scale(float32(pixels.Width)/float32(pixels.Original.X), float32(pixels.Height)/float32(pixels.Original.Y))
	return func(yield func(sample) bool) {
		for i := range side * side {
			u, v := (float32(i%side)+0.5)/float32(side), (float32(i/side)+0.5)/float32(side)
			x, y := area.X1+u*area.Width(), area.Y1+v*area.Height()
			inside := x >= 0 && y >= 0 && x < float32(pixels.Width) && y < float32(pixels.Height)
			if inside && !yield(sample{rgb(pixels.Pix[3*(int(y)*pixels.Width+int(x)):]), float64(2*u - 1), float64(2*v - 1)}) {
				return
			}
		}
	}
}

// centrality falls from 1 at the centre of the box, as a Gaussian of the given spread.
func (s sample) centrality(spread float64) float64 {
	return math.Exp(-(s.x*s.x + s.y*s.y) / (2 * spread * spread))
}

// histogram is the share of an area's pixels in each of 8 x 8 x 8 colours.
type histogram [512]float64

func (c rgb) bin() int { return int(c[0]>>5)<<6 | int(c[1]>>5)<<3 | int(c[2]>>5) }

// figure tells an object's pixels from its background's, by the colours in and around its box.
type figure struct {
	pixels         *photo.Photo
	box            box.Box
	inside, around histogram
}

func newFigure(pixels *photo.Photo, object box.Box) *figure {
	const (
		margin = 0.2 // of the box's size, on each side
		reach  = 1 + 2*margin
		spread = 0.5 / reach
	)
	dx, dy := margin*object.Width(), margin*object.Height()
	widened := box.Box{X1: object.X1 - dx, Y1: object.Y1 - dy, X2: object.X2 + dx, Y2: object.Y2 + dy}
	f := &figure{pixels: pixels, box: object}
	for point := range grid(pixels, widened, objectGrid) {
		if max(math.Abs(point.x), math.Abs(point.y)) > 1/reach {
			f.around[point.color.bin()]++
		} else {
			f.inside[point.color.bin()] += point.centrality(spread)
		}
	}
	normalize(f.inside[:])
	normalize(f.around[:])
	return f
}

// foreground is the probability that a pixel of this colour is the object's.
func (f *figure) foreground(color rgb) float64 {
	const unseen = 1e-3 // a colour that neither histogram holds is a small detail of the object
	inside := f.inside[color.bin()] + unseen
	return inside / (inside + f.around[color.bin()])
}

// read yields a part's pixels, each with a weight that is high where it is central and unlike the background.
func (f *figure) read(part box.Box) iter.Seq2[oklab, float64] {
	const spread = 0.4
	return func(yield func(oklab, float64) bool) {
		for point := range grid(f.pixels, part, partGrid) {
			foreground := f.foreground(point.color)
			if !yield(point.color.oklab(), point.centrality(spread)*foreground*foreground) {
				return
			}
		}
	}
}

// contrast is the standard deviation of a part's lightness.
func (f *figure) contrast(part box.Box) float64 {
	var total, sum, squares float64
	for color, weight := range f.read(part) {
		total, sum, squares = total+weight, sum+weight*color.l, squares+weight*color.l*color.l
	}
	return math.Sqrt(max(squares*total-sum*sum, 0)) / total
}

// colors returns the share of a part that has each of the palette's colours.
func (f *figure) colors(part box.Box) []float64 {
	const vividness = 10 // shade and glare wash colour out, so the most colourful pixels are the truest
	shares, memberships := make([]float64, len(palette())), make([]float64, len(palette()))
	for color, weight := range f.read(part) {
		weight *= 1 + vividness*color.chroma()
		color.memberships(memberships)
		for i, membership := range memberships {
			shares[i] += weight * membership
		}
	}
	normalize(shares)
	return shares
}

// isMonochrome reports whether a photo is black and white, or toned as sepia is. In both, a pixel's
// brightness decides its colour, and the tint is neutral or warm.
func isMonochrome(pixels *photo.Photo) bool {
	const (
		bands     = 32
		tolerance = 12    // levels of tint that JPEG smears across edges
		maxStray  = 0.008 // the share of pixels that may differ by more
	)
	tintOf := func(c rgb) (band int, red, blue float64) {
		return (int(c[0]) + int(c[1]) + int(c[2])) * bands / (3 * 256), float64(c[0]) - float64(c[1]), float64(c[2]) - float64(c[1])
	}
	points := grid(pixels, box.Box{X2: float32(pixels.Original.X), Y2: float32(pixels.Original.Y)}, photoGrid)
	var sums [bands]struct{ red, blue, count float64 }
	for point := range points {
		band, red, blue := tintOf(point.color)
		sums[band].red += red
		sums[band].blue += blue
		sums[band].count++
	}
	stray := 0
	for point := range points {
		band, red, blue := tintOf(point.color)
		sum := sums[band]
		varies := max(math.Abs(red-sum.red/sum.count), math.Abs(blue-sum.blue/sum.count)) > tolerance
		if varies || !isToner(red, blue, tolerance) {
			stray++
		}
	}
	return float64(stray) <= maxStray*photoGrid*photoGrid
}

// isToner reports whether red and blue, relative to green, make a tint between grey and sepia.
func isToner(red, blue, tolerance float64) bool {
	const strongest = 60
	return -tolerance <= red && red <= strongest && -strongest <= blue && blue <= tolerance
}
