package trope

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"regioncap/trope/internal/english"
	"regioncap/trope/lexicon"
)

// cutToSubject returns the words of a caption that name its main object, as a sentence in the caption's own manner:
// "A close-up of a red bird on a branch." becomes "A red bird." A caption without nouns stays as it is.
func cutToSubject(text string, lex *lexicon.Lexicon) string {
	subject := mainWords(english.Sentences(text), lex)
	if subject == nil {
		return text
	}
	cut := text[subject[0].Start:subject[len(subject)-1].End]
	text = strings.TrimSpace(text)
	if opening, _ := utf8.DecodeRuneInString(text); unicode.IsUpper(opening) {
		cut = english.Capitalize(cut)
	}
	if strings.HasSuffix(text, ".") {
		cut += "."
	}
	return cut
}

// mainWords returns the first thing, or joint subjects, that is not a place or a part of a body. Where things are only
// listed, as in "A kitchen with a stove and a sink", the first noun is the subject, whatever it is.
func mainWords(sentences []english.Sentence, lex *lexicon.Lexicon) (words english.Sentence) {
	for _, sentence := range sentences {
		for _, list := range findLists(sentence, lex) {
			first, last := list.items[0], list.items[len(list.items)-1]
			isThing := func(entry item) bool {
				kind := lex.Kind(sentence[entry.last].Singular)
				return !kind.Is(lexicon.Setting) && !kind.Is(lexicon.BodyPart)
			}
			switch {
			case list.subjects && slices.ContainsFunc(list.items, isThing), len(list.items) == 1 && isThing(first):
				return sentence[first.pictured : last.last+1]
			case words == nil:
				words = sentence[first.pictured : first.last+1]
			}
		}
	}
	return words
}
