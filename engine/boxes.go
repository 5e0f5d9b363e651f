package engine

import (
	"slices"

	"regioncap/cgo"
	"regioncap/engine/box"
)

// IoU returns the intersection over union of each box in a with each in b. Every run must fill b.
func (p *Plan) IoU(a, b Tensor) Tensor {
	p.check(a.is(cgo.Float32, 4) && b.is(cgo.Float32, 4), "iou: %v and %v are not boxes", a, b)
	out := p.rowsLike(a, cgo.Float32, b.Rows)
	record(p, cgo.IoU{A: p.use(a), B: p.use(b), Out: p.use(out)}, cost{})
	return out
}

// NMS returns, for each (first box, boxes) row of groups, the indices of up to limit boxes that no better one of the
// same class overlaps by more than threshold: best first, then -1. The classes are optional.
func (p *Plan) NMS(boxes, scores, classes, groups Tensor, threshold float32, limit int) Tensor {
	p.check(boxes.is(cgo.Float32, 4) && scores.is(cgo.Float32, 1) && scores.Rows >= boxes.Rows && groups.is(cgo.Int32, 2),
		"nms: boxes %v, scores %v and groups %v do not fit", boxes, scores, groups)
	p.check(!classes.present() || classes.is(cgo.Int32, 1) && classes.Rows >= boxes.Rows,
		"nms: the classes, %v, do not fit %v", classes, boxes)
	p.check(threshold >= 0, "nms: the threshold is %v", threshold)
	kept := p.rowsLike(groups, cgo.Int32, int32(limit))
	record(p, cgo.NMS{
		Boxes: p.use(boxes), Scores: p.use(scores), Classes: p.use(classes), Groups: p.use(groups), Kept: p.use(kept),
		Threshold: threshold,
	}, cost{})
	return kept
}

// Detection is a scored box of some class.
type Detection struct {
	Box   box.Box
	Score float32
	Class int32
}

// Suppress returns, best first, the detections that no better one of their class overlaps by more than threshold.
func (d *Device) Suppress(detections []Detection, threshold float32) ([]Detection, error) {
	if len(detections) == 0 {
		return nil, nil
	}
	var boxes, scores []float32
	var classes []int32
	for _, found := range detections {
		boxes = append(boxes, found.Box.X1, found.Box.Y1, found.Box.X2, found.Box.Y2)
		scores, classes = append(scores, found.Score), append(classes, found.Class)
	}
	n := len(detections)
	indices := make([]int32, n)
	err := d.Run(Job{Stage: "suppress", Record: func(p *Plan) {
		p.Output("kept", p.NMS(p.Floats("boxes", n, 4), p.Floats("scores", n, 1), p.Ints("classes", n, 1),
			p.Ints("groups", 1, 2), threshold, n))
	}}, Data{"boxes": boxes, "scores": scores, "classes": classes, "groups": []int32{0, int32(n)}, "kept": indices})
	if err != nil {
		return nil, err
	}
	var kept []Detection
	for _, index := range slices.DeleteFunc(indices, func(index int32) bool { return index < 0 }) {
		kept = append(kept, detections[index])
	}
	return kept, nil
}
