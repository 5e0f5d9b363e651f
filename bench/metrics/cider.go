package metrics

import (
	"math"
	"strings"
)

const (
	longestNGram = 4
	lengthSigma  = 6.0 // The width, in words, of the penalty for a length unlike the reference's.
	ciderScale   = 10
)

// CIDErD returns the mean CIDEr-D (Vedantam et al., 2015) of captions against the references under the same keys, as
// pycocoevalcap computes it. Papers report 100 times this figure. A caption without references scores zero.
//
// An n-gram's weight is its rarity among the references of the captioned photos, so scores compare only on the same
// set of photos, and a single photo scores zero.
func CIDErD(captions map[string]string, references map[string][]string) float64 {
	corpus := newCorpus(captions, references)
	var mean float64
	for photo, caption := range captions {
		candidate := corpus.weigh(caption)
		for _, reference := range references[photo] {
			mean += similarity(candidate, corpus.weigh(reference)) / float64(len(references[photo])*len(captions))
		}
	}
	return ciderScale * mean
}

// nGrams maps each n-gram to a count or a weight. Index 0 holds single words.
type nGrams [longestNGram]map[string]float64

func countNGrams(words []string) nGrams {
	var counts nGrams
	for order := range counts {
		counts[order] = map[string]float64{}
		for end := order + 1; end <= len(words); end++ {
			counts[order][strings.Join(words[end-order-1:end], " ")]++
		}
	}
	return counts
}

// corpus knows how many photos have each n-gram in their references.
type corpus struct {
	photos     int
	photosWith map[string]int
}

func newCorpus(captions map[string]string, references map[string][]string) corpus {
	photosWith := map[string]int{}
	for photo := range captions {
		seen := map[string]bool{}
		for _, reference := range references[photo] {
			for _, counts := range countNGrams(words(reference)) {
				for nGram := range counts {
					seen[nGram] = true
				}
			}
		}
		for nGram := range seen {
			photosWith[nGram]++
		}
	}
	return corpus{photos: len(captions), photosWith: photosWith}
}

// sentence is a caption as TF-IDF vectors.
type sentence struct {
	weights nGrams
	length  int
}

func (c corpus) weigh(caption string) sentence {
	captionWords := words(caption)
	weights := countNGrams(captionWords)
	for _, vector := range weights {
		for nGram := range vector {
			vector[nGram] *= math.Log(float64(c.photos) / float64(max(1, c.photosWith[nGram])))
		}
	}
	return sentence{weights: weights, length: len(captionWords)}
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
