package trope

import (
	"strings"

	"regioncap/trope/internal/english"
)

// slot is where an object's phrases go.
type slot struct {
	offset   int // in the base caption's bytes
	existing int // the items of the caption's own "with" that follow it, or 0 where there is no "with"
}

// slotAfter returns the slot that follows an item, given the sentence's next list.
func slotAfter(sentence english.Sentence, object item, next []item) slot {
	with := sentence.At(object.last + 1)
	switch {
	case with.Text != "with":
		return slot{offset: sentence[object.last].End}
	case len(next) > 0 && next[0].first == object.last+2:
		return slot{offset: with.End, existing: len(next)}
	}
	return slot{offset: with.End, existing: 1}
}

// fill returns the text that puts items in the slot.
func (s slot) fill(items []string) string {
	switch s.existing {
	case 0:
		return " with " + english.List(items)
	case 1: // the caption's own item ends the list
		return " " + strings.TrimSuffix(english.List(append(items, "")), " ")
	}
	return " " + strings.Join(items, ", ") + ","
}

// insert writes the additions, which are in the caption's order, between the caption's own bytes.
func (c *Caption) insert(additions []addition) Result {
	var text strings.Builder
	var parts []Part
	copied := 0
	for _, added := range additions {
		var items []string
		for _, phrase := range added.phrases {
			items = append(items, phrase.text)
			parts = append(parts, phrase.Part)
		}
		text.WriteString(c.text[copied:added.slot.offset])
		text.WriteString(added.slot.fill(items))
		copied = added.slot.offset
	}
	text.WriteString(c.text[copied:])
	return Result{Caption: text.String(), Parts: parts}
}
