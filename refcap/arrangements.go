package refcap

import (
	"math"

	"regioncap/engine/box"
)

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
	// b is smaller, mostly in a, and not at its feet.
	"in hand": func(a, b box.Box) float64 {
		return ramp(b.Inside(a), 0.1, 0.7) * ramp(heightIn(centerY(b), a), 0.95, 0.75) * ramp(b.Area()/a.Area(), 1.2, 0.6)
	},
	// a rests on something near its own size, and rises above it.
	"astride": func(a, b box.Box) float64 {
		return restsOn(a, b) * ramp(heightIn(float64(a.Y1), b), 0.1, -0.1) * ramp(alike(a, b), 0.5, 0.7)
	},
	// b is at a's feet.
	"atop": func(a, b box.Box) float64 {
		return ramp(inColumn(a, b), 0.2, 0.6) * ramp(heightIn(centerY(b), a), 0.65, 0.85) * math.Exp(-5*gap(a, b))
	},
	// They overlap by much, and neither is tiny.
	"seated": func(a, b box.Box) float64 {
		return ramp(max(a.Inside(b), 0.8*b.Inside(a)), 0.25, 0.7) * ramp(alike(a, b), 0.3, 0.5)
	},
	// a rests on something wider.
	"resting": func(a, b box.Box) float64 { return restsOn(a, b) * ramp(a.Width()/b.Width(), 1.3, 0.9) },
	// a rests on something that is not far smaller.
	"standing": func(a, b box.Box) float64 {
		return restsOn(a, b) * ramp(a.Area()/b.Area(), 3, 1)
	},
	// b is at or above a's head.
	"beneath": func(a, b box.Box) float64 {
		return ramp(inColumn(a, b), 0.3, 0.8) * ramp(heightIn(centerY(b), a), 0.4, 0.2) * math.Exp(-3*gap(a, b))
	},
	// b is low in a, or below it.
	"overhead": func(a, b box.Box) float64 {
		return ramp(heightIn(centerY(b), a), 0.4, 0.7) * (0.5 + 0.5*inColumn(a, b))
	},
	// a meets the ground no nearer than b, and is right there.
	"backing": func(a, b box.Box) float64 {
		return ramp(float64(b.Y2-a.Y2)/extent(b), -0.3, 0.1) * math.Exp(-2*gap(a, b)) * (0.3 + 0.7*inColumn(a, b))
	},
	// They are close, at one depth and of like size.
	"beside": func(a, b box.Box) float64 {
		level := math.Exp(-math.Abs(float64(a.Y2-b.Y2)) / float64(max(a.Height(), b.Height(), 1)))
		return math.Exp(-gap(a, b)) * level * apart(a, b) * alike(a, b)
	},
	// b meets the ground clearly nearer, and they are level in part.
	"hidden by": func(a, b box.Box) float64 {
		return ramp(float64(b.Y2-a.Y2)/float64(max(b.Height(), 1)), 0.05, 0.35) * math.Exp(-3*gap(a, b)) * apart(a, b) * alike(a, b) *
			ramp(a.Intersect(b).Height()/max(min(a.Height(), b.Height()), 1), -0.3, 0.2)
	},
	// a ends above b, in the same column.
	"over": func(a, b box.Box) float64 {
		return ramp(inColumn(a, b), 0.4, 0.9) * ramp(heightIn(float64(a.Y2), b), 0.1, -0.1) * math.Exp(-0.5*gap(a, b)) * alike(a, b)
	},
}
