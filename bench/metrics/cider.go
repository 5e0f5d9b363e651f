package metrics

import "math"

const (
	lengthSigma = 6.0 // the width, in words, of the penalty for a length unlike the reference's
	ciderScale  = 10
)

// rarity knows how many images have each n-gram in their references.
type rarity struct {
	images     int
	imagesWith map[string]int
}

func newRarity(corpus []split) rarity {
	imagesWith := map[string]int{}
	for _, sample := range corpus {
		seen := map[string]bool{}
		for _, reference := range sample.references {
			for _, counts := range countNGrams(reference) {
				for nGram := range counts {
					seen[nGram] = true
				}
			}
		}
		for nGram := range seen {
			imagesWith[nGram]++
		}
	}
	return rarity{len(corpus), imagesWith}
}

// ciderD is CIDEr-D (Vedantam et al., 2015).
func (r rarity) ciderD(sample split) (mean float64) {
	candidate := r.weigh(sample.caption)
	for _, reference := range sample.references {
		mean += similarity(candidate, r.weigh(reference)) / float64(len(sample.references))
	}
	return ciderScale * mean
}

// sentence is a caption as TF-IDF vectors.
type sentence struct {
	weights nGrams
	length  int
}

func (r rarity) weigh(words []string) sentence {
	weights := countNGrams(words)
	for _, vector := range weights {
		for nGram := range vector {
			vector[nGram] *= math.Log(float64(r.images) / float64(max(1, r.imagesWith[nGram])))
		}
	}
	return sentence{weights: weights, length: len(words)}
}

func similarity(candidate, reference sentence) float64 {
	var mean float64
	for order := range longestNGram {
		mean += clippedCosine(candidate.weights[order], reference.weights[order]) / longestNGram
	}
	gap := float64(candidate.length - reference.length)
	return mean * math.Exp(-gap*gap/(2*lengthSigma*lengthSigma))
}

// clippedCosine caps the candidate's weights at the reference's, so that repeating a good word gains nothing.
func clippedCosine(candidate, reference map[string]float64) float64 {
	var dot float64
	for nGram, weight := range candidate {
		dot += min(weight, reference[nGram]) * reference[nGram]
	}
	if dot == 0 {
		return 0
	}
	return dot / (norm(candidate) * norm(reference))
}

func norm(vector map[string]float64) float64 {
	var squares float64
	for _, weight := range vector {
		squares += weight * weight
	}
	return math.Sqrt(squares)
}
