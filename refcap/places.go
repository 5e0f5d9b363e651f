package refcap

import (
	"math"

	"regioncap/engine/box"
	"regioncap/refcap/internal/grammar"
)

// The weights of a place's evidence, beside those in ground.go.
const (
	positionWeight = 6   // how far along the axis it is
	rankWeight     = 1.3 // its rank among its rivals
	contrastWeight = 1   // that some rival comes after it
	centerWeight   = 4   // for the middle: how near the photo's centre it is
	flankWeight    = 2.2 // and that it has rivals on both sides
)

// position is how far along an axis a box is. Across the photo, it changes by about 1.
func (p *Photo) position(axis grammar.Axis, b box.Box) float64 {
	b = b.Scale(1/p.frame.X2, 1/p.frame.Y2)
	size, height := math.Log(float64(b.Area())+1e-6)/6, math.Log(float64(b.Height())+1e-3)/3
	nearness := 0.6*float64(b.Y2) + 0.4*size
	switch axis {
	case grammar.Left:
		return -centerX(b)
	case grammar.Right:
		return centerX(b)
	case grammar.Top:
		return -centerY(b)
	case grammar.Bottom:
		return centerY(b)
	case grammar.Near:
		return nearness
	case grammar.Far:
		return -nearness
	case grammar.Big:
		return size
	case grammar.Small:
		return -size
	case grammar.Tall:
		return height
	case grammar.Short:
		return -height
	case grammar.Edge:
		return 0.3*ramp(min(b.X1, b.Y1, 1-b.X2, 1-b.Y2), 0.03, 0) + math.Abs(centerX(b)-0.5) - size/2
	default:
		return -math.Hypot(2*(centerX(b)-0.5), 1.4*(centerY(b)-0.5))
	}
}

// placement is the log-likelihood that someone would say that c is at a place. That takes the right rank among its
// rivals, each of which counts only as far as it fits the rest of the description.
func (p *Photo) placement(place grammar.Place, c candidate, rivals []candidate) float64 {
	before := func(axis grammar.Axis) []float64 { return p.ranks(axis, c, rivals) }
	position := p.position(place.Axis, c.Box)
	switch {
	case place.Axis == grammar.Middle:
		flanked := max((1-before(grammar.Left)[0])*(1-before(grammar.Right)[0]), (1-before(grammar.Top)[0])*(1-before(grammar.Bottom)[0]))
		return flankWeight*math.Log(slip+flanked) + centerWeight*position
	case place.Rank > 1:
		return 2 * rankWeight * math.Log(slip+before(place.Axis)[min(place.Rank-1, len(rivals))])
	}
	// Nobody says "the left one" unless there is another to its right.
	followed := 0.0
	for _, rival := range rivals {
		followed = max(followed, rival.weight*distinct(c.Object, rival.Object)*sigmoid(p.lead(place.Axis, c, rival)-2))
	}
	return rankWeight*math.Log(slip+before(place.Axis)[0]) + positionWeight*position + contrastWeight*math.Log(2*slip+followed)
}

// lead is the log-odds that people see a as before b on an axis.
func (p *Photo) lead(axis grammar.Axis, a, b candidate) float64 {
	const noticeable = 0.03
	return (p.position(axis, a.Box) - p.position(axis, b.Box)) / noticeable
}

// ranks returns the chance that none, one, two... of the rivals come before c on an axis.
func (p *Photo) ranks(axis grammar.Axis, c candidate, rivals []candidate) []float64 {
	chances := make([]float64, len(rivals)+1)
	chances[0] = 1
	for _, rival := range rivals {
		ahead := rival.weight * distinct(c.Object, rival.Object) * sigmoid(p.lead(axis, rival, c))
		for n := len(rivals); n > 0; n-- {
			chances[n] += ahead * (chances[n-1] - chances[n])
		}
		chances[0] *= 1 - ahead
	}
	return chances
}

// distinct is the chance that two boxes show two things of one kind, and not a thing and a piece of it.
func distinct(a, b Object) float64 {
	if a.Box == b.Box || a.Label != b.Label {
		return 0
	}
	return 1 - 0.6*max(inside(a.Box, b.Box), inside(b.Box, a.Box))
}
