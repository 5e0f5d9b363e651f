package lexicon

import "regioncap/trope/internal/english"

// Lemma is a lower-case noun as a lexicon lists it: the singular, except for such words as "glasses".
func Lemma(noun string) string { return english.Lemma(noun) }

// Indefinite puts "a" or "an" before a lower-case phrase, unless it ends in a plural or a mass noun.
func Indefinite(phrase string) string { return english.Indefinite(phrase) }
