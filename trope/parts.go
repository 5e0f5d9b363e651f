package trope

import (
	"cmp"
	"slices"
	"strings"

	"regioncap/engine/box"
	"regioncap/trope/internal/english"
	"regioncap/trope/lexicon"
)

// MinOverlap is the paper's T: the share of a region's own area that must lie in its object's box.
const MinOverlap = 0.5

// candidate is a region that may be stated as a part of some object.
type candidate struct {
	sighting
	rank      float32
	redundant bool // the caption already gives the whole object this attribute
}

// addition is the phrases that one object takes.
type addition struct {
	slot    slot
	phrases []phrase
}

// assignParts gives the chosen objects their phrases, and returns them in the caption's order.
func (c *Caption) assignParts(objects []keyObject, seen []sighting, options Options) []addition {
	if options.Objects == MainObject {
		objects = c.mainObjects(objects, seen)
	}
	// The smallest choose first, or the largest would take everything that lies in front of it.
	slices.SortStableFunc(objects, func(a, b keyObject) int { return cmp.Compare(a.box.Area(), b.box.Area()) })
	var additions []addition
	taken := map[string]bool{}
	for _, object := range objects {
		limit := options.Parts
		if object.mention.subjects != 0 {
			limit = 1
		}
		free := slices.DeleteFunc(c.candidates(object, seen), func(part candidate) bool { return taken[part.singular] })
		phrases := wordPhrases(object.Object, free, limit)
		if len(phrases) > 0 {
			additions = append(additions, addition{object.mention.slot, phrases})
		}
		for _, part := range free {
			// A part tied to its object cannot be mistaken for another's, so it closes only what it says.
			stated := slices.ContainsFunc(phrases, func(p phrase) bool { return p.Label == english.Lemma(part.Label) })
			taken[part.singular] = stated || part.PartOf == ""
		}
	}
	slices.SortFunc(additions, func(a, b addition) int { return cmp.Compare(a.slot.offset, b.slot.offset) })
	return additions
}

// mainObjects returns the first object that has parts, and the subjects joined to it.
func (c *Caption) mainObjects(objects []keyObject, seen []sighting) []keyObject {
	for i, object := range objects {
		if len(c.candidates(object, seen)) == 0 {
			continue
		}
		end, subjects := i+1, object.mention.subjects
		for subjects != 0 && end < len(objects) && objects[end].mention.subjects == subjects {
			end++
		}
		return objects[i:end]
	}
	return nil
}

// candidates returns the regions that may be stated as the object's parts, best first.
func (c *Caption) candidates(object keyObject, seen []sighting) []candidate {
	var parts []candidate
	for _, region := range seen {
		overlap := region.Box.Inside(object.box)
		if overlap < MinOverlap || !canBelong(region, object, seen) {
			continue
		}
		known := knownPart(object.Kind, region.singular)
		if c.Says(known) {
			continue
		}
		rank := overlap * region.Score * known.Telling * telling(region.Attribute)
		redundant := slices.ContainsFunc(strings.Fields(region.Attribute),
			func(word string) bool { return object.mention.described[word] })
		parts = append(parts, candidate{region, rank, redundant})
	}
	if object.Plural {
		parts = sharedByMost(parts, object.instances)
	}
	slices.SortStableFunc(parts, func(a, b candidate) int {
		switch {
		case a.redundant == b.redundant:
			return cmp.Compare(b.rank, a.rank)
		case a.redundant:
			return 1
		}
		return -1
	})
	return parts
}

// telling is how much an attribute says: "a red beak" more than "a black beak", and "a beak" least.
func telling(attribute string) float32 {
	switch {
	case attribute == "":
		return 0.2
	case english.IsPlain(attribute):
		return 0.6
	}
	return 1
}

// canBelong reports whether a region in the object's box is the sort of thing to be its part.
func canBelong(region sighting, object keyObject, seen []sighting) bool {
	switch {
	case region.Whole, region.PartOf != "" && region.PartOf != object.Name,
		english.IsAdjective(region.Label),
		region.singular == object.Name, region.kind.Related(object.Kind),
		region.kind.Is(lexicon.Person):
		return false
	case object.Kind.Is(lexicon.Person):
		return region.kind.Is(lexicon.Attire)
	case region.kind.Is(lexicon.BodyPart), region.kind.Is(lexicon.Attire):
		// A rider's head lies in the horse's box too.
		return !slices.ContainsFunc(seen, func(other sighting) bool {
			return other.kind.Is(lexicon.Person) && region.Box.Inside(other.Box) >= MinOverlap
		})
	}
	return true
}

// knownPart returns what the lexicon says of a kind's part, or else an ordinary part of that name.
func knownPart(kind *lexicon.Kind, singular string) lexicon.Part {
	if kind != nil {
		for _, part := range kind.Parts {
			if slices.ContainsFunc(part.Labels(), func(label string) bool { return english.Singular(label) == singular }) {
				return part
			}
		}
	}
	return lexicon.Part{Name: singular, Telling: lexicon.DefaultTelling}
}

// Says reports whether the caption already has a word for the part.
func (c *Caption) Says(part lexicon.Part) bool {
	return slices.ContainsFunc(append(part.Labels(), part.Also...),
		func(label string) bool { return c.words[english.Singular(label)] })
}

// sharedByMost keeps the parts seen, with the same attribute, on several instances and most of them.
func sharedByMost(parts []candidate, instances []box.Box) []candidate {
	type description struct{ attribute, label string }
	owners := map[description]map[box.Box]bool{}
	for _, part := range parts {
		// Where instances overlap, one part still counts for only one of them.
		owner := slices.MaxFunc(instances, func(a, b box.Box) int {
			return cmp.Compare(part.Box.Inside(a), part.Box.Inside(b))
		})
		if part.Box.Inside(owner) >= MinOverlap {
			key := description{part.Attribute, part.singular}
			if owners[key] == nil {
				owners[key] = map[box.Box]bool{}
			}
			owners[key][owner] = true
		}
	}
	return slices.DeleteFunc(parts, func(part candidate) bool {
		count := len(owners[description{part.Attribute, part.singular}])
		return count < 2 || 2*count <= len(instances)
	})
}
