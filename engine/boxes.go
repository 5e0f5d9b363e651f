package engine

import (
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
	n := len(detections)
	boxes, scores, classes := make([]box.Box, n), make([]float32, n), make([]int32, n)
	for i, found := range detections {
		boxes[i], scores[i], classes[i] = found.Box, found.Score, found.Class
	}
	indices, err := d.NMS(boxes, scores, classes, threshold, n)
	var kept []Detection
	for _, index := range indices {
		kept = append(kept, detections[index])
	}
	return kept, err
}
