package parts

import (
	"math"
	"slices"

	"regioncap/engine/box"
	"regioncap/engine/photo"
	"regioncap/trope/internal/english"
	"regioncap/trope/lexicon"
)

const (
	// minCertainty is the probability under which a colour, and so its part, goes unsaid.
	minCertainty = 0.45

	detectorWeight = 2    // of the detector's logits, against the logarithm of the pixels' shares
	shareFloor     = 0.02 // lets the detector name a colour that few pixels show
	vividBonus     = 0.7  // people name a part by its vivid colour, even where plain ones cover more
)

// colorChoice is a colour that a part may have, and the texts that ask the detector about it.
type colorChoice struct {
	name    string
	prompts []string
}

// colorChoices returns the part's own colour words, or else the palette's in its order.
func colorChoices(part lexicon.Part) []colorChoice {
	var choices []colorChoice
	for _, name := range part.Colors {
		choices = append(choices, colorChoice{name, []string{name + " " + part.Name}})
	}
	if choices != nil {
		return choices
	}
	for _, color := range palette() {
		choices = append(choices, colorChoice{color.name, []string{color.name, color.name + " color"}})
	}
	return choices
}

// nameColor weighs the detector's opinion of a part with its pixels. They fail differently: pixels
// mistake shade for colour, and the detector a neighbour's colour for the part's.
func nameColor(part lexicon.Part, found detection, detected detections, object *figure) (name string, certainty float32) {
	choices := colorChoices(part)
	odds := make([]float64, len(choices))
	for i, choice := range choices {
		for _, prompt := range choice.prompts {
			odds[i] += detectorWeight * float64(detected.logits[prompt][found.index]) / float64(len(choice.prompts))
		}
	}
	if len(part.Colors) == 0 {
		for i, share := range object.colors(found.box) {
			odds[i] += math.Log(share + shareFloor)
			if !english.IsPlain(choices[i].name) {
				odds[i] += vividBonus
			}
		}
	}
	softmax(odds)
	best := slices.Index(odds, slices.Max(odds))
	if best < 0 { // a logit was not a number
		return "", 0
	}
	return choices[best].name, float32(odds[best])
}

// PixelColors returns the share of an object's pixels that has each of the palette's colours, with its background
// discounted. It returns nil for a black-and-white photo.
func PixelColors(pixels *photo.Photo, object box.Box) map[string]float64 {
	if isMonochrome(pixels) {
		return nil
	}
	shares := map[string]float64{}
	for i, share := range newFigure(pixels, object).colors(object) {
		shares[palette()[i].name] = share
	}
	return shares
}
