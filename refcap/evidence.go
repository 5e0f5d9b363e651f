package refcap

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"regioncap/engine/box"
	"regioncap/refcap/internal/grammar"
	"regioncap/trope/parts"
)

// compareLinks finds what the phrase links its thing to, and checks how each candidate stands to that.
func (p *Photo) compareLinks(phrase *grammar.Phrase, candidates []candidate) error {
	for _, link := range phrase.Links {
		others, err := p.linked(link, candidates)
		if err != nil {
			return err
		}
		if len(others) == 0 {
			continue
		}
		for i, c := range candidates {
			chance := linkChance(link.Relation, c, others)
			if link.Negated {
				chance = 1 - chance
			}
			// What the detector barely sees is little evidence.
			candidates[i].fit += linkWeight * ramp(others[0].Score, -0.03, 0.1) * math.Log(slip+chance)
		}
	}
	return nil
}

// linked returns what a link's object may mean.
func (p *Photo) linked(link grammar.Link, subjects []candidate) ([]candidate, error) {
	if link.Object.Noun == "" || link.Relation == grammar.Is { // "not the red one" picks among the subjects
		object := *link.Object
		object.Noun, object.Vague = cmp.Or(object.Noun, subjects[0].Label), false
		return p.resolve(&object, expectation{0, asReferent.ample})
	}
	return p.resolve(link.Object, asLandmark)
}

// linkChance is the chance that c stands in a relation to one of the others.
func linkChance(relation grammar.Relation, c candidate, others []candidate) (chance float64) {
	// A cup of coffee may have one box for both, but nothing is next to itself.
	mayCoincide := slices.Contains([]grammar.Relation{grammar.Is, grammar.Of, grammar.With, grammar.In}, relation)
	for _, other := range others {
		if mayCoincide || c.Box.IoU(other.Box) <= sameObject {
			chance = max(chance, other.weight*arrangements[string(relation)](c.Box, other.Box))
		}
	}
	return chance
}

// compareLooks asks the detector how much better the description fits than the bare kind, and checks colours in pixels.
func (p *Photo) compareLooks(phrase *grammar.Phrase, candidates []candidate) error {
	described := func(c candidate) string {
		if text := strings.Join(append(slices.Clip(phrase.Looks), c.Label), " "); p.detector.CheckLabel(text) == nil {
			return text
		}
		return c.Label // the judge still reads it all
	}
	var texts []string
	for _, c := range candidates {
		texts = append(texts, described(c), kind(c.Label))
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	logits, err := Ask(p.detector, texts...)
	if err != nil {
		return err
	}
	for i, c := range candidates {
		gain := logits[slices.Index(texts, described(c))][c.region] - logits[slices.Index(texts, kind(c.Label))][c.region]
		candidates[i].fit += lookWeight*float64(gain) + colorWeight*p.colorFit(phrase.Colors, c.Box)
	}
	return nil
}

// colorFit is the mean logarithm of the share of a box's pixels in each colour. A photo without colour tells nothing.
func (p *Photo) colorFit(colors []string, b box.Box) (fit float64) {
	if len(colors) == 0 {
		return 0
	}
	shares := parts.PixelColors(p.pixels, b)
	for _, color := range colors {
		fit += math.Log(slip+shares[color]) / float64(len(colors))
	}
	return fit
}
