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
	return (0.25*math.Exp(-4*gap(a, b)) + 0.75*ramp(b.Inside(a), 0, 0.8)) * (1 - 0.5*ramp(math.Abs(centerX(a)-centerX(b))/float64(max(a.Width(), 1)), 0, 0.6))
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
		centred := 1 - 0.4*ramp(math.Abs(centerX(a)-centerX(b))/float64(max(a.Width(), 1)), 0, 0.5)
		return inside(b, a) * ramp(height, top-0.25, top) * ramp(height, bottom+0.25, bottom) * centred
	}
}

// arrangements has those that expressions name, and then those that relations.yaml does.
var arrangements = map[string]arrangement{
	"is":          func(a, b box.Box) float64 { return ramp(a.IoU(b), sameObject, 0.8) },
	"with":        holds,
	"of":          func(a, b box.Box) float64 { return max(holds(a, b), holds(b, a)) },
	"in":          inside,
	"on":          func(a, b box.Box) float64 { return max(restsOn(a, b), inside(a, b)) },
	"near":        closeTo,
	"between":     closeTo,
	"away from":   func(a, b box.Box) float64 { return 1 - closeTo(a, b) },
	"left of":     leftOf,
	"right of":    converse(leftOf),
	"above":       above,
	"below":       converse(above),
	"behind":      behind,
	"in front of": converse(behind),

	"around":       around(0, 1),
	"around head":  around(0, 0.25),
	"around torso": around(0.25, 0.75),
	"around legs":  around(0.55, 1),
	"within":       func(a, b box.Box) float64 { return inside(a, b) * ramp(a.Area()/b.Area(), 1, 0.8) },
	"touching":     func(a, b box.Box) float64 { return math.Exp(-5 * gap(a, b)) },
	"in hand": func(a, b box.Box) float64 {
		return ramp(b.Inside(a), 0.1, 0.7) * ramp(heightIn(centerY(b), a), 0.95, 0.75) * ramp(b.Area()/a.Area(), 1.2, 0.6)
	},
	"astride": func(a, b box.Box) float64 {
		return restsOn(a, b) * ramp(heightIn(float64(a.Y1), b), 0.1, -0.1) * ramp(alike(a, b), 0.5, 0.7)
	},
	"atop": func(a, b box.Box) float64 {
		return ramp(inColumn(a, b), 0.2, 0.6) * ramp(heightIn(centerY(b), a), 0.65, 0.85) * math.Exp(-5*gap(a, b))
	},
	"seated": func(a, b box.Box) float64 {
		return ramp(max(a.Inside(b), 0.8*b.Inside(a)), 0.25, 0.7) * ramp(alike(a, b), 0.3, 0.5)
	},
	"resting": func(a, b box.Box) float64 { return restsOn(a, b) * ramp(a.Width()/b.Width(), 1.3, 0.9) },
	"standing": func(a, b box.Box) float64 {
		return restsOn(a, b) * ramp(a.Area()/b.Area(), 3, 1)
	},
	"beneath": func(a, b box.Box) float64 {
		return ramp(inColumn(a, b), 0.3, 0.8) * ramp(heightIn(centerY(b), a), 0.4, 0.2) * math.Exp(-3*gap(a, b))
	},
	"overhead": func(a, b box.Box) float64 {
		return ramp(heightIn(centerY(b), a), 0.4, 0.7) * (0.5 + 0.5*inColumn(a, b))
	},
	"backing": func(a, b box.Box) float64 {
		return ramp(float64(b.Y2-a.Y2)/extent(b), -0.3, 0.1) * math.Exp(-2*gap(a, b)) * (0.3 + 0.7*inColumn(a, b))
	},
	"beside": func(a, b box.Box) float64 {
		level := math.Exp(-math.Abs(float64(a.Y2-b.Y2)) / float64(max(a.Height(), b.Height(), 1)))
		return math.Exp(-gap(a, b)) * level * apart(a, b) * alike(a, b)
	},
	"hidden by": func(a, b box.Box) float64 {
		return ramp(float64(b.Y2-a.Y2)/float64(max(b.Height(), 1)), 0.05, 0.35) * math.Exp(-3*gap(a, b)) * apart(a, b) * alike(a, b) *
			ramp(a.Intersect(b).Height()/max(min(a.Height(), b.Height()), 1), -0.3, 0.2)
	},
	"over": func(a, b box.Box) float64 {
		return ramp(inColumn(a, b), 0.4, 0.9) * ramp(heightIn(float64(a.Y2), b), 0.1, -0.1) * math.Exp(-0.5*gap(a, b)) * alike(a, b)
	},
}
