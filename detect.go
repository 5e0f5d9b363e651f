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
	"regioncap/refcap"
)

// The limits of DetectOptions.
const (
	MaxLabels     = 5000
	MaxLabelBytes = 256
	MaxBoxes      = 256
)

// DefaultThreshold is the score that a region needs by default. The best one for a label that was asked for needs half.
const DefaultThreshold = 0.1

// sameObject is the intersection over union past which two boxes with one label count as one object.
const sameObject = 0.5

//go:embed labels.txt
var cocoLabels string

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

// Box is a rectangle in the upright photo's pixels. In JSON it is [x1, y1, x2, y2].
type Box = box.Box

// Region is something that the detector found.
type Region struct {
	Label string  `json:"label"`
	Box   Box     `json:"box"`
	Score float32 `json:"score"`
	// Attribute is the first of Attributes, which come from VinVL, likeliest first.
	Attribute  string      `json:"attribute,omitempty"`
	Attributes []Attribute `json:"attributes,omitempty"`
	// Features is the mean of the detector's embeddings over the box. OWL-ViT's has unit length.
	Features []float32 `json:"features,omitempty"`
}

// DetectOptions says what to look for.
type DetectOptions struct {
	// Labels are words or short phrases. By default they are the 80 kinds of object in COCO.
	Labels []string
	// Threshold is the least score, from 0 to 1. Zero stands for DefaultThreshold.
	Threshold float32
	// Boxes, if there are any, are the regions. Each gets its best label, whatever the score.
	Boxes []Box
	// Features adds a vector to each region.
	Features bool
	// Located ends VinVL's with the box's corners, width and height as fractions of the photo, as Oscar reads them.
	Located bool
}

func (o DetectOptions) labels() []string {
	if len(o.Labels) == 0 {
		return lines(cocoLabels)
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
	case len(options.Boxes) > MaxBoxes:
		return fmt.Errorf("there are %d boxes, and the limit is %d", len(options.Boxes), MaxBoxes)
	}
	for _, label := range options.Labels {
		if strings.TrimSpace(label) == "" || len(label) > MaxLabelBytes {
			return fmt.Errorf("the label %.60q is blank, or longer than %d bytes", label, MaxLabelBytes)
		}
		if err := e.detector.CheckLabel(label); err != nil {
			return err
		}
	}
	for _, b := range options.Boxes {
		if err := checkArea(b); err != nil {
			return err
		}
	}
	return e.checkClasses(options)
}

// Detect returns the regions that fit a label, best first. Finding none is not an error.
func (e *Engine) Detect(ctx context.Context, source Image, options DetectOptions) ([]Region, error) {
	return call(ctx, e, func(ctx context.Context) ([]Region, error) { return e.detect(ctx, source, options) })
}

func (e *Engine) detect(ctx context.Context, source Image, options DetectOptions) ([]Region, error) {
	if err := e.CheckDetect(options); err != nil {
		return nil, err
	}
	seen, err := e.encode(ctx, source, false)
	if err != nil {
		return nil, err
	}
	classes, named := seen.sight.(classSight)
	if named && len(options.Boxes) == 0 {
		return classes.detect(seen.pixels, options), nil
	}
	regions := make([]Region, len(options.Boxes))
	for i, b := range options.Boxes {
		regions[i].Box = b
	}
	if len(regions) > 0 {
		labels := options.Labels
		if !named {
			labels = options.labels()
		}
		regions, err = seen.name(regions, seen.scene(labels), nil)
	} else {
		regions, err = e.find(seen, options)
	}
	if err != nil || !options.Features {
		return regions, err
	}
	boxes := make([]Box, len(regions))
	for i, region := range regions {
		boxes[i] = region.Box
	}
	features, err := seen.Features(boxes)
	for i := range features {
		regions[i].Features = features[i]
	}
	return regions, err
}

func (e *Engine) find(seen *encoding, options DetectOptions) ([]Region, error) {
	labels, threshold := options.labels(), cmp.Or(options.Threshold, DefaultThreshold)
	// Whoever names a label expects the thing to be there, so less evidence will do.
	first := threshold
	if options.Threshold == 0 && len(options.Labels) > 0 {
		first /= 2
	}
	logits, err := refcap.Ask(seen, labels...)
	if err != nil {
		return nil, err
	}
	detections, err := e.device.Suppress(slices.DeleteFunc(bestLabels(seen.Boxes(), logits), func(d engine.Detection) bool {
		return d.Score < first || d.Box.Area() == 0
	}), sameObject)
	regions, found := []Region{}, map[int32]bool{}
	for _, d := range detections {
		if d.Score >= threshold || !found[d.Class] {
			regions, found[d.Class] = append(regions, Region{Label: labels[d.Class], Box: d.Box, Score: d.Score}), true
		}
	}
	return regions, err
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
