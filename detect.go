package regioncap

import (
	"cmp"
	"context"
	_ "embed" // for the default labels
	"errors"
	"fmt"
	"slices"
	"strings"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/engine/models/owlvit"
	"regioncap/engine/photo"
)

// The limits of DetectOptions.
const (
	MaxLabels     = 5000
	MaxLabelBytes = 256
)

// DefaultThreshold is the score that a region needs by default.
const DefaultThreshold = 0.1

// sameObject is the intersection over union past which two boxes with one label count as one object.
const sameObject = 0.5

//go:embed labels.txt
var cocoLabels string

// Box is a rectangle in the upright photo's pixels. In JSON it is [x1, y1, x2, y2].
type Box = box.Box

// Region is something that the detector found.
type Region struct {
	Label string  `json:"label"`
	Box   Box     `json:"box"`
	Score float32 `json:"score"`
}

// DetectOptions says what to look for.
type DetectOptions struct {
	// Labels are words or short phrases. By default they are the 80 kinds of object in COCO.
	Labels []string
	// Threshold is the least score, from 0 to 1. Zero stands for DefaultThreshold.
	Threshold float32
}

func (o DetectOptions) labels() []string {
	if len(o.Labels) == 0 {
		return strings.Split(strings.TrimSpace(cocoLabels), "\n")
	}
	return o.Labels
}

// CheckDetect returns the error that Detect would give for any photo with these options.
func (e *Engine) CheckDetect(options DetectOptions) error {
	switch {
	case e.detector == nil:
		return errors.New("the engine was opened without a detector")
	case !(options.Threshold >= 0 && options.Threshold <= 1):
		return fmt.Errorf("the threshold is %v, but must be from 0 to 1", options.Threshold)
	case len(options.Labels) > MaxLabels:
		return fmt.Errorf("there are %d labels, and the limit is %d", len(options.Labels), MaxLabels)
	}
	for _, label := range options.Labels {
		if strings.TrimSpace(label) == "" || len(label) > MaxLabelBytes {
			return fmt.Errorf("the label %.60q is blank, or longer than %d bytes", label, MaxLabelBytes)
		}
		if err := e.detector.CheckLabel(label); err != nil {
			return err
		}
	}
	return nil
}

// Detect returns the regions that fit a label, best first. Finding none is not an error.
func (e *Engine) Detect(ctx context.Context, source Image, options DetectOptions) ([]Region, error) {
	if err := e.CheckDetect(options); err != nil {
		return nil, err
	}
	var candidates *owlvit.Regions
	err := e.intake.with(ctx, source, e.forObjects.Size(), func(p *photo.Photo) error {
		prepared, err := e.forObjects.Prepare(p)
		if err == nil {
			candidates, err = e.forObjects.Encode(prepared)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	labels := options.labels()
	logits, err := candidates.Logits(labels)
	if err != nil {
		return nil, err
	}
	detections := slices.DeleteFunc(bestLabels(candidates.Boxes(), logits), func(d engine.Detection) bool {
		return d.Score < cmp.Or(options.Threshold, DefaultThreshold) || d.Box.Area() == 0
	})
	if detections, err = e.device.Suppress(detections, sameObject); err != nil {
		return nil, err
	}
	regions := make([]Region, len(detections))
	for i, d := range detections {
		regions[i] = Region{Label: labels[d.Class], Box: d.Box, Score: d.Score}
	}
	return regions, nil
}

// bestLabels gives each box the label that fits it best.
func bestLabels(boxes []Box, logits [][]float32) []engine.Detection {
	best, classes := slices.Clone(logits[0]), make([]int32, len(boxes))
	for class, row := range logits {
		for i, logit := range row {
			if logit > best[i] {
				best[i], classes[i] = logit, int32(class)
			}
		}
	}
	detections := make([]engine.Detection, len(boxes))
	for i := range boxes {
		detections[i] = engine.Detection{Box: boxes[i], Score: owlvit.Probability(best[i]), Class: classes[i]}
	}
	return detections
}
