package trope

import (
	"slices"

	"regioncap/trope/internal/english"
)

// read takes every noun that is neither in a compound nor followed by "of".
func (r paperRules) read(sentence english.Sentence) {
	for _, word := range sentence {
		r.words[word.Singular] = true
	}
	phrases := nounPhrases(sentence, r.options.Lexicon)
	for i := 0; i < len(phrases); i++ {
		phrase, last := phrases[i], phrases[i].Head
		for sentence.IsPossessive(phrases[i]) && i+1 < len(phrases) { // the owner's parts follow what it owns
			i++
			last = phrases[i].Head
		}
		next := sentence.At(last + 1)
		if phrase.Compound || next.Text == "of" || sentence.IsPossessive(phrases[i]) {
			continue
		}
		slot := slot{offset: sentence[last].End, join: openList}
		if next.Text == "with" {
			slot.offset, slot.join = next.End, inAdditionTo
		}
		r.mentions = append(r.mentions,
			mention{endings: []string{sentence[phrase.Head].Singular}, plural: phrase.Plural, slot: slot})
	}
}

func (r paperRules) keyObjects(seen []*sighting) []keyObject {
	var objects []keyObject
	for _, mention := range r.mentions {
		name := mention.endings[0]
		object := keyObject{Object: Object{Name: name, Kind: r.options.Lexicon.Kind(name), Plural: mention.plural}, mention: mention}
		repeats := func(other keyObject) bool { return other.Name == name && other.Plural == object.Plural }
		if !slices.ContainsFunc(objects, repeats) && object.locate(boxesOf(name, seen)) {
			objects = append(objects, object)
		}
	}
	return objects
}

func (r paperRules) candidates(object keyObject, seen []*sighting) []candidate {
	var parts []candidate
	for _, region := range seen {
		overlap := region.Box.Inside(object.box)
		if overlap >= r.options.Threshold && couldBePart(region, object) && !r.words[region.singular] {
			overlap, score := r.options.Rank.evidence(overlap, region.Score)
			parts = append(parts, candidate{sighting: region, rank: overlap + score})
		}
	}
	slices.SortStableFunc(parts, byRank)
	return parts
}

func (r paperRules) count(_ keyObject, regions []candidate) (stated []candidate, plural bool) {
	sameAsBest := func(other candidate) bool { return other.Attribute == regions[0].Attribute }
	return regions, slices.ContainsFunc(regions[1:], sameAsBest) || len(regions) > 1 && r.options.Parts > 1
}
