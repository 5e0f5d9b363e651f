package optable

import (
	"math"
	"math/rand/v2"
	"slices"

	"regioncap/cgo"
)

// photoSides are the width and height of the photo that boxes lie in.
var photoSides = [2]float64{800, 600}

// detections gives boxes as a detector would, each near one of some objects. Every `group` boxes have their own objects.
func (t *trial) detections(group int) fill {
	const perObject = 20
	return func(row int, box []float64) {
		object := rand.New(rand.NewPCG(uint64(row/group), uint64(t.random.IntN(group/perObject+1))))
		for axis, side := range photoSides {
			size := side * math.Pow(16, object.Float64()-1) * 0.8
			start := (side - size) * object.Float64()
			box[axis] = start + 0.08*size*t.random.NormFloat64()
			box[axis+2] = start + size + 0.08*size*t.random.NormFloat64()
		}
	}
}

// flawed makes some boxes flat or inverted.
func flawed(boxes fill) fill {
	return func(row int, box []float64) {
		switch boxes(row, box); row % 11 {
		case 1:
			box[2] = box[0]
		case 3:
			box[0], box[2] = box[2], box[0]
		case 5:
			box[0], box[1], box[2], box[3] = box[2], box[3], box[0], box[1]
		case 7:
			clear(box)
		}
	}
}

// spoiled puts NaN or an infinity in one of every so many rows.
func spoiled(values fill, every int) fill {
	return func(row int, to []float64) {
		if values(row, to); row%every == 2 {
			to[row%len(to)] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[row%3]
		}
	}
}

// overlap is the intersection over union in the given type.
func overlap[T float32 | float64](a, b []float64) T {
	area := func(x1, y1, x2, y2 float64) T {
		// The outer max keeps the product out of a fused multiply-add.
		return max(max(T(x2)-T(x1), 0)*(T(y2)-T(y1)), 0)
	}
	shared := area(max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))
	if shared == 0 {
		return 0
	}
	return shared / (area(a[0], a[1], a[2], a[3]) + area(b[0], b[1], b[2], b[3]) - shared)
}

type iou struct {
	Rows   int  `word:"rows"`
	Cols   int  `word:"cols"`
	Broken bool `word:"broken"` // some boxes are flat or inverted
}

func (s *iou) build(t *trial) {
	boxes := t.detections(max(s.Rows, s.Cols))
	if s.Broken {
		boxes = flawed(boxes)
	}
	a, b := t.input("a", cgo.Float32, s.Rows, 4, boxes), t.input("b", cgo.Float32, s.Cols, 4, boxes)
	out := t.output("out", cgo.Float32, s.Rows, s.Cols, noise[cgo.Float32], func(row int, values, scales []float64) {
		for col := range values {
			values[col] = overlap[float64](a.row(row), b.row(col))
		}
		copy(scales, values)
	})
	vary(a, out)
	setOp(t, func() cgo.IoU { return cgo.IoU{A: a.tensor, B: b.tensor, Out: out.tensor} })
}

type nms struct {
	Groups    int     `word:"groups"`
	Boxes     int     `word:"boxes" min:"0" max:"200000"` // in each group
	Limit     int     `word:"limit"`                      // on those kept; by default there is none
	Classes   int     `word:"classes"`
	Threshold float32 `word:"threshold" min:"0" max:"1"`
	Layout    string  `word:"layout" of:"apart, halves"` // no box touches another, or each is half the one before
	Ragged    bool    `word:"ragged"`                    // groups shrink, down to an empty one
	Ties      bool    `word:"ties"`                      // scores have few values
	Broken    bool    `word:"broken"`                    // some boxes are flat or inverted, and some numbers not finite
}

func (s *nms) inputs(t *trial) (boxes, scores fill) {
	boxes, scores = t.detections(max(s.Boxes, 1)), t.uniform(0, 1)
	switch s.Layout {
	case "apart":
		boxes = func(row int, box []float64) {
			x, y := float64(row%1000*3), float64(row/1000*3)
			copy(box, []float64{x, y, x + 2, y + 2})
		}
	case "halves":
		boxes = func(row int, box []float64) { copy(box, []float64{0, 0, math.Ldexp(2, -row), 1}) }
	}
	if s.Ties {
		scores = each(func() float64 { return math.Round(t.random.NormFloat64()) }) // both zeros are among them
	}
	if s.Broken {
		return spoiled(flawed(boxes), 13), spoiled(scores, 17)
	}
	return boxes, scores
}

func (s *nms) build(t *trial) {
	const classStep = 1500
	rows, limit := s.Groups*s.Boxes, s.Limit
	if limit == 0 {
		limit = max(s.Boxes, 1)
	}
	boxValues, scoreValues := s.inputs(t)
	boxes, scores := t.input("boxes", cgo.Float32, rows, 4, boxValues), t.input("scores", cgo.Float32, rows, 1, scoreValues)
	classes := t.optional(s.Classes > 0, "classes", cgo.Int32, rows, 1,
		each(func() float64 { return float64(classStep * t.random.IntN(s.Classes)) }))
	groups := t.input("groups", cgo.Int32, s.Groups, 2, func(row int, values []float64) {
		if values[0], values[1] = float64(row*s.Boxes), float64(s.Boxes); s.Ragged {
			values[1] *= float64(s.Groups-1-row) / float64(max(s.Groups-1, 1))
		}
	})
	kept := t.output("kept", cgo.Int32, s.Groups, limit, 0, func(row int, values, _ []float64) {
		first, size := int(groups.row(row)[0]), int(groups.row(row)[1])
		winners, found := map[float64][]int{}, 0
		sound := func(i int) bool { return finite(scores.row(first+i)) && finite(boxes.row(first+i)) }
		for _, i := range rank(scores.values[first:][:size], sound) {
			i, class := first+i, classes.at(first+i, 0, 0)
			beats := func(winner int) bool { return overlap[float32](boxes.row(winner), boxes.row(i)) > s.Threshold }
			if found < limit && (s.Layout == "apart" || !slices.ContainsFunc(winners[class], beats)) {
				winners[class], values[found] = append(winners[class], i), float64(i)
				found++
			}
		}
		each(func() float64 { return -1 })(row, values[found:])
	})
	vary(boxes, scores, classes, groups, kept)
	setOp(t, func() cgo.NMS {
		return cgo.NMS{
			Boxes: boxes.tensor, Scores: scores.tensor, Classes: classes.inPlan(), Groups: groups.tensor, Kept: kept.tensor,
			Threshold: s.Threshold,
		}
	})
}

func finite(values []float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) })
}
