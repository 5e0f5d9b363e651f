package trope

import (
	"slices"
	"strings"

	"regioncap/engine/box"
	"regioncap/trope/internal/english"
)

// phrase is a part and its wording: "white and pink petals".
type phrase struct {
	Part
	text string
}

// wordPhrases merges ranked candidates by label, and words the first few.
func wordPhrases(object Object, ranked []candidate, limit int) []phrase {
	var labels []string
	byLabel := map[string][]candidate{}
	for _, part := range ranked {
		if byLabel[part.singular] == nil {
			labels = append(labels, part.singular)
		}
		byLabel[part.singular] = append(byLabel[part.singular], part)
	}
	var phrases []phrase
	for _, label := range labels[:min(limit, len(labels))] {
		phrases = append(phrases, merge(object, byLabel[label], limit))
	}
	return phrases
}

// merge words the ranked regions of one label, with up to limit attributes.
func merge(object Object, regions []candidate, limit int) phrase {
	attributes := []string{}
	var distinct []box.Box
	for _, region := range regions {
		if repeats(region.Box, distinct) {
			continue
		}
		distinct = append(distinct, region.Box)
		if region.Attribute != "" && len(attributes) < limit && !slices.Contains(attributes, region.Attribute) {
			attributes = append(attributes, region.Attribute)
		}
	}
	best := regions[0]
	text := strings.TrimSpace(english.List(attributes) + " " + best.Label)
	if object.Plural || len(distinct) > 1 {
		text = english.Plural(text)
	} else {
		text = english.Indefinite(text)
	}
	return phrase{Part{object.Name, english.Lemma(best.Label), attributes, best.Box, best.Score}, text}
}
