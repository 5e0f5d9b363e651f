package metrics

import "github.com/kljensen/snowball/english"

// concepts returns the stems of a sentence's content words.
func concepts(words []string) map[string]bool {
	stems := map[string]bool{}
	for _, word := range words {
		if !english.IsStopWord(word) && word != "'s" {
			stems[english.Stem(word, true)] = true
		}
	}
	return stems
}

// mentions counts the references that have each concept.
func mentions(references [][]string) map[string]float64 {
	counts := map[string]float64{}
	for _, reference := range references {
		for stem := range concepts(reference) {
			counts[stem]++
		}
	}
	return counts
}

// contentPrecision is the share of the caption's concepts that some reference has.
func contentPrecision(sample split) (precision float64) {
	stated, mentioned := concepts(sample.caption), mentions(sample.references)
	for stem := range stated {
		precision += min(mentioned[stem], 1)
	}
	return precision / max(float64(len(stated)), 1)
}

// contentRecall is the share of the references' concepts that the caption has. Each counts once for every reference
// that has it, so that what most people say matters most.
func contentRecall(sample split) float64 {
	var recalled, total float64
	stated := concepts(sample.caption)
	for stem, count := range mentions(sample.references) {
		if total += count; stated[stem] {
			recalled += count
		}
	}
	return recalled / max(total, 1)
}
