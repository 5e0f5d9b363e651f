package english

import (
	"slices"
	"strings"
	"sync"

	"github.com/gertd/go-pluralize"
)

var inflector = sync.OnceValue(func() *pluralize.Client {
	client := pluralize.NewClient()
	for singular, plural := range lists.Irregular {
		client.AddIrregularRule(singular, plural)
	}
	return client
})

var (
	singularOf = inflection((*pluralize.Client).Singular)
	pluralOf   = inflection((*pluralize.Client).Plural)
)

// inflection spares the inflector's dozens of regular expressions, and leaves alone what is too long to be English.
func inflection(inflect func(*pluralize.Client, string) string) func(word string) string {
	const longestWord = 64
	return remembered(longestWord, func(word string) string {
		if len(word) > longestWord {
			return word
		}
		return inflect(inflector(), word)
	})
}

// Singular inflects the last word of a lower-case noun. A singular comes back unchanged.
func Singular(noun string) string {
	modifiers, head := splitHead(noun)
	return modifiers + singularOf(head)
}

// Plural inflects the last word of a lower-case noun. Plurals and mass nouns come back unchanged.
func Plural(noun string) string {
	modifiers, head := splitHead(noun)
	if lists.Mass[head] {
		return noun
	}
	return modifiers + pluralOf(head)
}

// Lemma is the noun as a dictionary lists it: the singular, except for such words as "glasses".
func Lemma(noun string) string {
	if _, head := splitHead(noun); lists.Pairs[head] {
		return noun
	}
	return Singular(noun)
}

// Indefinite puts "a" or "an" before a lower-case phrase, unless it ends in a plural or a mass noun.
func Indefinite(phrase string) string {
	if _, head := splitHead(phrase); lists.Mass[head] || lists.Pairs[head] || Singular(head) != head {
		return phrase
	}
	begins := func(prefix string) bool { return strings.HasPrefix(phrase, prefix) }
	vowel := strings.IndexAny(phrase, "aeiou") == 0 && !slices.ContainsFunc(lists.TakesA, begins)
	if vowel || slices.ContainsFunc(lists.TakesAn, begins) {
		return "an " + phrase
	}
	return "a " + phrase
}

func splitHead(noun string) (modifiers, head string) {
	cut := strings.LastIndexByte(noun, ' ') + 1
	return noun[:cut], noun[cut:]
}
