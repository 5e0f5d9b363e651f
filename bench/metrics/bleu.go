package metrics

import (
	"cmp"
	"math"
	"slices"
)

// bleu returns BLEU-1 to BLEU-4 (Papineni et al., 2002) of the whole corpus.
func bleu(corpus []split) (scores [longestNGram]float64) {
	var guessed, correct [longestNGram]float64
	var wanted float64 // words, by the reference that is nearest in length to each caption
	for _, sample := range corpus {
		most := countNGrams(nil)
		for _, reference := range sample.references {
			for order, counts := range countNGrams(reference) {
				for nGram, count := range counts {
					most[order][nGram] = max(most[order][nGram], count)
				}
			}
		}
		for order, counts := range countNGrams(sample.caption) {
			for nGram, count := range counts {
				guessed[order] += count
				correct[order] += min(count, most[order][nGram])
			}
		}
		gap := func(reference []string) int {
			return max(len(reference)-len(sample.caption), len(sample.caption)-len(reference))
		}
		wanted += float64(len(slices.MinFunc(sample.references, func(a, b []string) int {
			return cmp.Or(gap(a)-gap(b), len(a)-len(b))
		})))
	}
	// pycocoevalcap's guard against 0/0 shows in its scores where nothing matches, so it is ours too.
	ratio := func(a, b float64) float64 { return (a + 1e-15) / (b + 1e-9) }
	brevity, product := math.Exp(min(1-1/ratio(guessed[0], wanted), 0)), 1.0
	for order := range scores {
		product *= ratio(correct[order], guessed[order])
		scores[order] = brevity * math.Pow(product, 1/float64(order+1))
	}
	return scores
}
