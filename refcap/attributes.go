package refcap

import (
	"math"

	"regioncap/refcap/internal/grammar"
	"regioncap/refcap/internal/nouns"
	"regioncap/trope/parts"
)

// attributes returns the colour of each object that has a plain one. The detector and the pixels must agree on it.
func (p *Photo) attributes(objects []Object) (triplets []Triplet, err error) {
	const leastCertainty, leastShare = 0.7, 0.25
	colorNames := grammar.BasicColors()
	logits, err := p.detector.Logits(colorNames)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		if o.roles().Is(nouns.Uncolored) {
			continue
		}
		shares, region := parts.PixelColors(p.pixels, o.Box), p.regionAt(o.Box)
		odds, total := make([]float64, len(colorNames)), 0.0
		for i, color := range colorNames {
			odds[i] = (shares[color] + 0.01) * math.Exp(2*float64(logits[i][region]))
			total += odds[i]
		}
		likeliest := best(odds, func(x float64) float64 { return x })
		if certainty := odds[likeliest] / total; certainty >= leastCertainty && shares[colorNames[likeliest]] >= leastShare {
			triplets = append(triplets, Triplet{o.Label, o.Box, Is, colorNames[likeliest], o.Box, float32(certainty * p.salience(o) / 2)})
		}
	}
	return triplets, nil
}
