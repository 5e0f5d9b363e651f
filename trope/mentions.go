package trope

import (
	"strings"

	"regioncap/trope/internal/english"
	"regioncap/trope/lexicon"
)

// longestName bounds the words in an object's name or a part's label.
const longestName = 3

// mention is a noun phrase that could take parts.
type mention struct {
	endings   []string // its possible names, longest first: "teddy bear", "bear"
	plural    bool
	described map[string]bool // the words before its noun
	subjects  int             // for subjects joined by "and": an id that they share; otherwise 0
	slot      slot
}

// item is a noun phrase with those that "of" and "'s" chain to it: one entry of a list.
type item struct {
	first, last int                 // its words
	object      *english.NounPhrase // the phrase that takes its parts, if any does
}

// findMentions returns the phrases of a sentence whose grammar lets them take parts.
func findMentions(sentence english.Sentence, lex *lexicon.Lexicon) []mention {
	phrases := sentence.NounPhrases(func(noun string) bool { return lex.Kind(noun) != nil })
	subject := subjectStart(sentence)
	lists := groupLists(sentence, chainItems(sentence, phrases, lex), subject)

	var mentions []mention
	for i, list := range lists {
		if sentence.At(list[0].first-1).Text == "with" {
			continue // a list even with one item, and a second "with" would nest in the first
		}
		subjects := 0
		if len(list) > 1 {
			if list[0].first < subject || i > 0 && lists[i-1][0].first >= subject {
				continue // a list, but not the sentence's first from where its subject starts
			}
			subjects = sentence[list[0].last].End
		}
		var next []item
		if i+1 < len(lists) {
			next = lists[i+1]
		}
		for _, entry := range list {
			if phrase := entry.object; phrase != nil {
				mentions = append(mentions, mention{
					endings:   endings(sentence, phrase.First, phrase.Head),
					plural:    phrase.Plural,
					described: wordSet(sentence[phrase.First:phrase.Head]),
					subjects:  subjects,
					slot:      slotAfter(sentence, entry, next),
				})
			}
		}
	}
	return mentions
}

// subjectStart skips an opening such as "In this photo,".
func subjectStart(sentence english.Sentence) int {
	if sentence.OpensWithAside() {
		for i, word := range sentence {
			if word.Text == "," {
				return i + 1
			}
		}
	}
	return 0
}

// chainItems joins "X of Y" and "X's Y", and decides which of the two is the object.
func chainItems(sentence english.Sentence, phrases []english.NounPhrase, lex *lexicon.Lexicon) []item {
	var items []item
	for i := range phrases {
		phrase := &phrases[i]
		if i > 0 && phrase.First == phrases[i-1].Head+2 {
			previous, chain := phrases[i-1], &items[len(items)-1]
			switch {
			case sentence[previous.Head+1].Text == "of":
				transparent := chain.object != nil && sentence.IsQuantityOrView(previous)
				chain.last, chain.object = phrase.Head, nil
				if transparent {
					chain.object = phrase
				}
				continue
			case sentence.IsPossessive(previous):
				chain.last = phrase.Head
				// After "a man's dog", parts would be read as the dog's.
				if kind := lex.Kind(sentence[phrase.Head].Singular); chain.object != nil && kind != nil && len(kind.Parts) > 0 {
					chain.object = phrase
				}
				continue
			}
		}
		items = append(items, item{first: phrase.First, last: phrase.Head, object: phrase})
	}
	for i, entry := range items {
		// Nothing can come between a noun and an "of" or "'s" whose other side we did not find.
		if sentence.At(entry.last+1).Text == "of" || sentence.IsPossessive(english.NounPhrase{Head: entry.last}) {
			items[i].object = nil
		}
	}
	return items
}

// groupLists groups the items that only commas, "and" or "or" divide. Most groups have one item.
func groupLists(sentence english.Sentence, items []item, subject int) [][]item {
	var lists [][]item
	start := 0
	for i := range items {
		if next := i + 1; next == len(items) || items[next].first == subject ||
			!dividesList(sentence[items[i].last+1:items[next].first]) {
			lists = append(lists, items[start:next])
			start = next
		}
	}
	return lists
}

func dividesList(between english.Sentence) bool {
	for _, word := range between {
		if word.Text != "," && word.Tag != "CC" {
			return false
		}
	}
	return len(between) > 0
}

// endings returns the singular names that end at word last and start no earlier than first, longest first.
func endings(sentence english.Sentence, first, last int) []string {
	first = max(first, last+1-longestName)
	names := make([]string, last+1-first)
	name := sentence[last].Singular
	for i := last; i >= first; i-- {
		names[i-first] = name
		name = sentence.At(i-1).Text + " " + name
	}
	return names
}

// wordSet holds the words, and the halves of those such as "red-winged".
func wordSet(words english.Sentence) map[string]bool {
	set := map[string]bool{}
	for _, word := range words {
		for half := range strings.SplitSeq(word.Text, "-") {
			set[english.Fold(half)] = true
		}
	}
	return set
}

// noteWords records what the sentence says, so that no part says it again.
func (c *Caption) noteWords(sentence english.Sentence) {
	for word := range wordSet(sentence) {
		c.words[word] = true
	}
	for i := range sentence {
		for _, name := range endings(sentence, 0, i) {
			c.words[name] = true
		}
	}
}
