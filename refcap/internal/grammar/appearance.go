package grammar

import (
	"cmp"
	"slices"
	"strings"

	"regioncap/refcap/internal/nouns"
	"regioncap/trope/lexicon"
)

// Visible reports whether a phrase says more about its thing than its kind and where it is.
func (p *Phrase) Visible() bool {
	return p.Looks != nil || isPerson(p.Noun) && p.Noun != nouns.Person && p.Places == nil || slices.ContainsFunc(p.Links, Link.visible)
}

// visible reports whether a link shows in its subject's own box.
func (l Link) visible() bool {
	return !l.Negated && slices.Contains([]Relation{With, Of, In, On}, l.Relation)
}

// Appearance words what is Visible as a caption would: "a tall man standing with a red hat". The noun stands in for a
// missing one.
func (p *Phrase) Appearance(noun string) string {
	verb := slices.IndexFunc(p.Looks, isVerb)
	if verb < 0 {
		verb = len(p.Looks)
	}
	words := []string{lexicon.Indefinite(strings.Join(append(slices.Clip(p.Looks[:verb]), cmp.Or(p.Noun, noun)), " "))}
	words = append(words, p.Looks[verb:]...)
	for _, link := range p.Links {
		if link.visible() {
			object := link.Object.Appearance(noun)
			if link.Relation == Of { // "of coffee"
				object = strings.TrimPrefix(strings.TrimPrefix(object, "a "), "an ")
			}
			words = append(words, string(link.Relation), object)
		}
	}
	return strings.Join(words, " ")
}
