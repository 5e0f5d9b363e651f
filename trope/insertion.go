package trope

import (
	"strings"

	"regioncap/trope/internal/english"
)

// slot is where an object's phrases go.
type slot struct {
	offset int                         // in the base caption's bytes
	join   func(items []string) string // returns the text to put there
}

// openList follows the object. The other joins follow a "with" of the caption's own.
func openList(items []string) string { return " with " + english.List(items) }

func beforeOneItem(items []string) string {
	return " " + strings.TrimSuffix(english.List(append(items, "")), " ")
}

func beforeList(items []string) string { return " " + strings.Join(items, ", ") + "," }

func inAdditionTo(items []string) string { return " " + english.List(items) + " in addition to" }

// slotAfter returns the slot that follows an item, given the sentence's next list.
func slotAfter(sentence english.Sentence, object item, next []item) slot {
	with := sentence.At(object.last + 1)
	switch {
	case with.Text != "with":
		return slot{sentence[object.last].End, openList}
	case len(next) > 1 && next[0].first == object.last+2:
		return slot{with.End, beforeList}
	}
	return slot{with.End, beforeOneItem}
}

// insert writes the additions, which are in the caption's order, between the caption's own bytes.
func (c *Caption) insert(additions []addition) Result {
	var text strings.Builder
	parts := []Part{}
	copied := 0
	for _, added := range additions {
		var items []string
		for _, phrase := range added.phrases {
			items = append(items, phrase.text)
			parts = append(parts, phrase.Part)
		}
		text.WriteString(c.text[copied:added.slot.offset])
		text.WriteString(added.slot.join(items))
		copied = added.slot.offset
	}
	text.WriteString(c.text[copied:])
	return Result{Caption: text.String(), Base: c.text, Parts: parts}
}
