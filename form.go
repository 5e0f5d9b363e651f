package regioncap

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// form is how the captioner is asked, and what becomes of its answer.
type form struct {
	question, opening string
	maxTokens         int
	oneSentence       bool
}

// shortSentence opens the answer itself, because left alone the model starts with "In this image, there is".
var shortSentence = form{
	question: "Describe the image in one short sentence.", opening: " A", maxTokens: 32, oneSentence: true,
}

func formOf(options CaptionOptions) form {
	prompt := strings.TrimSpace(options.Prompt)
	if prompt == "" && options.MaxTokens == 0 {
		return shortSentence
	}
	return form{question: cmp.Or(prompt, "Describe the image in detail."), maxTokens: cmp.Or(options.MaxTokens, 256)}
}

// finish makes a caption of the generated text. Unless ended is set, the limit on tokens cut it off.
func (f form) finish(generated string, ended bool) string {
	text := strings.TrimSpace(f.opening + generated)
	if f.oneSentence {
		return tidy(text, ended)
	}
	return text
}

var (
	itemLead = regexp.MustCompile(`(?i)^(and )?(an? |the )?`)
	// danglingWords cannot end a sentence.
	danglingWords = regexp.MustCompile(`(?i)( (an?|the|and|or|with|of|in|on|at|to|by|is|are))+$`)
)

// tidy mends a sentence that ran on as a list: it drops repeated items and an unfinished last one, and closes it.
func tidy(sentence string, ended bool) string {
	items := strings.Split(strings.TrimRight(strings.Join(strings.Fields(sentence), " "), "."), ", ")
	written := len(items)
	if last := &items[written-1]; !ended {
		if written > 1 && !strings.HasSuffix(*last, ",") {
			items = items[:written-1]
		}
		*last = danglingWords.ReplaceAllString(strings.TrimSuffix(*last, ","), "")
	}
	kept := items[:1:1]
	for _, item := range items[1:] {
		thing := itemLead.ReplaceAllString(item, "")
		repeats := func(earlier string) bool {
			return itemLead.ReplaceAllString(earlier, "") == thing || strings.HasSuffix(earlier, " "+strings.TrimPrefix(item, "and "))
		}
		if !slices.ContainsFunc(kept, repeats) {
			kept = append(kept, item)
		}
	}
	// A list that lost its last item needs its "and" back.
	lostEnd := !ended || kept[len(kept)-1] != items[len(items)-1]
	if last := &kept[len(kept)-1]; lostEnd && len(kept) > 1 && written > 2 && !strings.Contains(" "+*last, " and ") {
		*last = "and " + *last
		if len(kept) == 2 {
			return strings.Join(kept, " ") + "."
		}
	}
	return strings.Join(kept, ", ") + "."
}
