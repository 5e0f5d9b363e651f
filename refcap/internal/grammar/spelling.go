package grammar

import (
	"slices"

	"regioncap/refcap/internal/nouns"
)

// Shorter words are one slip away from too many others, and no known word is longer.
const shortestMended, longestMended = 4, 24

// respell mends one slip, or a missing space, in something that is no word at all.
func respell(word string, isWord func(string) bool) string {
	if usual, listed := words().spellings[word]; listed {
		return usual
	}
	if len(word) < shortestMended || len(word) > longestMended ||
		words().used[word] || nouns.Known(word) || looksDescriptive(word) || isWord(word) {
		return word
	}
	for _, edited := range edits(word) {
		if listed(edited) {
			return edited
		}
	}
	for cut := 2; cut <= len(word)-2; cut++ {
		// Two nouns may well be one compound ("doghouse"), so one half must be something else.
		if a, b := word[:cut], word[cut:]; listed(a) && listed(b) && (!lookUp(a).noun || !lookUp(b).noun) {
			return a + " " + b
		}
	}
	return word
}

func listed(word string) bool { return words().used[word] || nouns.Listed(word) }

// edits returns the word with two letters swapped, one added, one dropped or one changed: likelier slips first.
func edits(word string) []string {
	var swapped, added, dropped, changed []string
	for i := range len(word) {
		before, letter, after := word[:i], word[i:i+1], word[i+1:]
		if after != "" {
			swapped = append(swapped, before+after[:1]+letter+after[1:])
		}
		dropped = append(dropped, before+after)
		for other := 'a'; other <= 'z'; other++ {
			added = append(added, before+letter+string(other)+after)
			changed = append(changed, before+string(other)+after)
		}
	}
	return slices.Concat(swapped, added, dropped, changed)
}
