package refcap

import (
	"math"

	"regioncap/engine/box"
)

// arrangement is how well two boxes stand in some way, from 0 to 1.
type arrangement func(a, b box.Box) float64

func centerX(b box.Box) float64 { return float64(b.X1+b.X2) / 2 }
func centerY(b box.Box) float64 { return float64(b.Y1+b.Y2) / 2 }

// extent is the side of a square of the box's area. It is at least a pixel, so that it can divide.
func extent(b box.Box) float64 { return max(math.Sqrt(float64(b.Area())), 1) }

// ramp rises from 0 at from to 1 at to.
func ramp[T float32 | float64](x T, from, to float64) float64 {
	return min(max((float64(x)-from)/(to-from), 0), 1)
}

func converse(test arrangement) arrangement { return func(a, b box.Box) float64 { return test(b, a) } }

// gap is the distance between the boxes' edges, in their mean extent.
func gap(a, b box.Box) float64 {
	shared := a.Intersect(b)
	return math.Hypot(float64(max(shared.X1-shared.X2, 0)), float64(max(shared.Y1-shared.Y2, 0))) * 2 / (extent(a) + extent(b))
}

// inColumn is the share of the narrower box that is straight above or below the other.
func inColumn(a, b box.Box) float64 {
	return float64(a.Intersect(b).Width() / max(min(a.Width(), b.Width()), 1))
}

// heightIn is where y lies in a box: 0 at its top and 1 at its bottom.
func heightIn(y float64, b box.Box) float64 { return (y - float64(b.Y1)) / float64(max(b.Height(), 1)) }

func closeTo(a, b box.Box) float64 {
	distance := math.Hypot(centerX(a)-centerX(b), centerY(a)-centerY(b)) * 2 / (extent(a) + extent(b))
	return math.Exp(-gap(a, b) - 0.3*distance)
}

func inside(a, b box.Box) float64 { return ramp(a.Inside(b), 0.5, 0.9) }

// leftOf and above fall off slowly with distance: of two things to the left, people mean the nearer.
func leftOf(a, b box.Box) float64 {
	return ramp((centerX(b)-centerX(a))/float64(max(a.Width(), b.Width(), 1)), 0, 0.3) * math.Sqrt(closeTo(a, b))
}

func above(a, b box.Box) float64 {
	return ramp((centerY(b)-centerY(a))/float64(max(a.Height(), b.Height(), 1)), 0, 0.3) * math.Sqrt(closeTo(a, b)) *
		(0.3 + 0.7*inColumn(a, b))
}

// behind goes by where things meet the ground: what is farther away does so higher in the photo.
func behind(a, b box.Box) float64 {
	return (0.3 + 0.7*ramp(float64(b.Y2-a.Y2)/extent(b), -0.1, 0.15)) * closeTo(a, b)
}

// restsOn holds when a's bottom edge is on b.
func restsOn(a, b box.Box) float64 {
	bottom := heightIn(float64(a.Y2), b)
	return ramp(inColumn(a, b), 0.3, 0.8) * ramp(bottom, -0.15, 0) * ramp(bottom, 1.25, 1)
}

// holds is for what b may stick far out of, as a bat does out of its batter's box.
func holds(a, b box.Box) float64 {
	return (0.25*math.Exp(-4*gap(a, b)) + 0.75*ramp(b.Inside(a), 0, 0.8)) * (1 - 0.5*ramp(offCenter(a, b), 0, 0.6))
}

// offCenter is how far b is to one side of a's centre, in a's widths.
func offCenter(a, b box.Box) float64 {
	return math.Abs(centerX(a)-centerX(b)) / float64(max(a.Width(), 1))
}

// apart falls to 0 as either box comes to lie in the other.
func apart(a, b box.Box) float64 { return ramp(max(a.Inside(b), b.Inside(a)), 0.95, 0.5) }

// alike falls as one box becomes far larger than the other.
func alike(a, b box.Box) float64 {
	return math.Sqrt(min(extent(a), extent(b)) / max(extent(a), extent(b)))
}

// around holds when b is in a, with its centre between two heights of a.
func around(top, bottom float64) arrangement {
	return func(a, b box.Box) float64 {
		height := heightIn(centerY(b), a)
		centred := 1 - 0.4*ramp(offCenter(a, b), 0, 0.5)
		return inside(b, a) * ramp(height, top-0.25, top) * ramp(height, bottom+0.25, bottom) * centred
	}
}
