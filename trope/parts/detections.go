package parts

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"regioncap/engine/box"
	"regioncap/trope"
	"regioncap/trope/lexicon"
)

// The detector's scores do not compare across photos, so most thresholds are ratios between them.
const (
	minObjectScore   = 0.02
	faintObjectScore = 0.08 // parts compare with at least this, or a faint object would have them all
	minInstanceRatio = 0.4  // of a further instance's score to the best one's

	minInside    = 0.8 // the share of a part's box that lies in its object's
	sameObject   = 0.5 // the IoU above which two boxes show one object
	maxInstances = 8   // bounds the work on a crowd
)

// detections holds the detector's answers for one photo.
type detections struct {
	boxes  []box.Box
	logits map[string][]float32 // by label, then region
}

// detection is one region, taken as one label.
type detection struct {
	label string
	index int
	box   box.Box
	score float32
}

func (d detection) whole(label string) trope.Region {
	return trope.Region{Label: label, Box: d.box, Score: d.score, Whole: true}
}

func detect(regions Regions, labels []string) (detections, error) {
	rows, err := regions.Logits(labels)
	if err != nil {
		return detections{}, fmt.Errorf("finding parts: %w", err)
	}
	detected := detections{boxes: regions.Boxes(), logits: make(map[string][]float32, len(labels))}
	if len(rows) != len(labels) || slices.ContainsFunc(rows, func(row []float32) bool { return len(row) != len(detected.boxes) }) {
		return detections{}, fmt.Errorf("finding parts: the logits are not %d labels by %d regions", len(labels), len(detected.boxes))
	}
	for i, label := range labels {
		detected.logits[label] = rows[i]
	}
	return detected, nil
}

func (d detections) at(label string, index int) detection {
	score := 1 / (1 + math.Exp(-float64(d.logits[label][index])))
	return detection{label, index, d.boxes[index], float32(score)}
}

// instances returns the distinct objects with a label, best first.
func (d detections) instances(label string) []detection {
	var candidates, kept []detection
	for i := range d.boxes {
		if candidate := d.at(label, i); candidate.score >= minObjectScore && candidate.box.Area() > 0 {
			candidates = append(candidates, candidate)
		}
	}
	slices.SortStableFunc(candidates, func(a, b detection) int { return cmp.Compare(b.score, a.score) })
	for _, candidate := range candidates {
		if len(kept) == maxInstances || candidate.score < minInstanceRatio*candidates[0].score {
			break
		}
		if !slices.ContainsFunc(kept, candidate.coincides) {
			kept = append(kept, candidate)
		}
	}
	return kept
}

func (d detection) coincides(other detection) bool { return d.box.IoU(other.box) > sameObject }

// given scores a box that the caller knows to be an object, by the best region that coincides with it.
func (d detections) given(label string, area box.Box) detection {
	object := detection{label: label, box: area}
	for i := range d.boxes {
		if region := d.at(label, i); region.coincides(object) {
			object.score = max(object.score, region.score)
		}
	}
	return object
}

// locate returns the instances that the caption means by a target. It returns none where another
// target has as good a claim to the best one: asked for a woman, the detector also offers the man.
func (d detections) locate(wanted target, all []target) []detection {
	instances := d.instances(wanted.Kind.Name)
	if len(instances) == 0 {
		return nil
	}
	for _, other := range all {
		if other.Name == wanted.Name {
			continue
		}
		if rivals := d.instances(other.Kind.Name); len(rivals) > 0 &&
			rivals[0].coincides(instances[0]) && rivals[0].score >= instances[0].score {
			return nil
		}
	}
	if wanted.Plural {
		return instances
	}
	return instances[:1]
}

// part finds the best region for a part of an object. Its score is how surely it is
// visible: a half at the least evidence that the lexicon accepts.
func (d detections) part(part lexicon.Part, object detection) (best detection, ok bool) {
	labels := part.Prompts()
	for i, region := range d.boxes {
		if region.Inside(object.box) < minInside || region.Area() > part.Largest*object.box.Area() {
			continue
		}
		for _, label := range labels {
			if candidate := d.at(label, i); candidate.score > best.score {
				best = candidate
			}
		}
	}
	needed := part.Evidence * max(object.score, faintObjectScore)
	if best.score < needed {
		return detection{}, false
	}
	if best.label == part.Ask {
		best.label = part.Name
	}
	best.score /= best.score + needed
	return best, true
}
