package trope

import (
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

// mainWords returns the first noun, or joint subjects, after any words for the picture. A place or a part of a body
// gives way to a known thing that stands alone later: "A hand holding a bird", but not "A kitchen with a stove and a sink".
func mainWords(sentences []english.Sentence, lex *lexicon.Lexicon) (words english.Sentence) {
	for _, sentence := range sentences {
		for _, list := range findLists(sentence, lex) {
			first, last := list.items[0], list.items[0]
			if list.subjects && words == nil {
				last = list.items[len(list.items)-1]
			}
			kind := lex.Kind(sentence[first.last].Singular)
			isThing := !kind.Is(lexicon.Setting) && !kind.Is(lexicon.BodyPart)
			switch {
			case sentence.IsView(english.NounPhrase{Head: first.last}):
			case isThing && (words == nil || kind != nil && len(list.items) == 1):
				return sentence[first.pictured : last.last+1]
			case words == nil:
				words = sentence[first.pictured : last.last+1]
			}
		}
	}
	return words
}
