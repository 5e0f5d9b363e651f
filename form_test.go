package regioncap

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"regioncap/engine/search"
)

func TestAShortSentenceIsMended(t *testing.T) {
	for generated, want := range map[string]string{
		" a dog on a beach.":                                     "A dog on a beach.",
		" two  dogs\n":                                           "Two dogs.",
		" éclairs on a plate.":                                   "Éclairs on a plate.",
		" a cat's face is shown.":                                "A cat's face.",
		" a wall where a film is shown to children.":             "A wall where a film is shown to children.",
		" a desk with a lamp, a book, and a map.":                "A desk with a lamp, a book, and a map.",
		" a hall with a door, a lamp, a rug, and a door.":        "A hall with a door, a lamp, and a rug.",
		" a shelf with a pot, a cup, a bowl, a bowl and a bowl.": "A shelf with a pot, a cup, and a bowl.",
		".": "",
		"":  "",
	} {
		assert.Equal(t, want, shortSentence.finish(generated, true))
	}
}

func TestASentenceThatWasCutOffIsClosed(t *testing.T) {
	for generated, want := range map[string]string{
		" a wall with a light, a switch, a light, a switch, a li": "A wall with a light and a switch.",
		" a desk with a lamp, a book, a map,":                     "A desk with a lamp, a book, and a map.",
		" a dog is running on the":                                "A dog is running.",
	} {
		assert.Equal(t, want, shortSentence.finish(generated, false))
	}
}

func TestAPromptOrALimitGivesTheModelsOwnAnswer(t *testing.T) {
	assert.True(t, formOf(CaptionOptions{Prompt: " "}).oneSentence)
	assert.Equal(t, 3, formOf(CaptionOptions{}).beams)
	assert.Equal(t, 1, formOf(CaptionOptions{Beams: 1}).beams)
	assert.Equal(t, form{question: "Why?", beams: 1, maxTokens: 256}, formOf(CaptionOptions{Prompt: "Why?"}))

	long := formOf(CaptionOptions{MaxTokens: 9, Beams: 2})
	assert.Equal(t, form{question: "Describe the image in detail.", beams: 2, maxTokens: 9}, long)
	assert.Equal(t, "a box, a box, a", long.finish(" a box, a box, a", false))
}

func TestFullnessPrefersTheUsualLength(t *testing.T) {
	sentence := func(tokens int, logProb float32) float32 {
		return fullness(search.Result{Tokens: make([]int32, tokens), LogProbs: slices.Repeat([]float32{logProb}, tokens)})
	}
	assert.Greater(t, sentence(10, -1), sentence(3, -0.5))
	assert.Greater(t, sentence(10, -1), sentence(30, -0.5))
}
