package english

import (
	"regexp"
	"strings"
	"sync"

	"github.com/jdkato/prose/v2"
)

// Word is a word, a possessive ending or a punctuation mark.
type Word struct {
	Text       string // folded
	Singular   string // Text, with a plural ending removed
	Tag        string // its part of speech, as in the Penn Treebank
	Start, End int    // its bytes in the original text
}

// Sentence is the words up to a full stop or the like, or the end of a line.
type Sentence []Word

// At returns word i, or an empty word beyond either end.
func (s Sentence) At(i int) Word {
	if i < 0 || i >= len(s) {
		return Word{}
	}
	return s[i]
}

const possessive = "'s"

// We find words ourselves, since prose gives no offsets and rewrites some characters.
var wordPattern = regexp.MustCompile(
	`(?i)['’]s\b|\pN+(?:[.,]\pN+)+|[\pL\pM\pN]+(?:[-‐‑][\pL\pM\pN]+)*|\n|[^\s\pZ\pC]`)

// Sentences splits text, which need not be valid UTF-8, into tagged sentences.
func Sentences(text string) []Sentence {
	var sentences []Sentence
	var sentence Sentence
	finish := func() {
		if len(sentence) > 0 {
			sentences = append(sentences, sentence.tagged())
			sentence = nil
		}
	}
	for _, span := range wordPattern.FindAllStringIndex(text, -1) {
		word := strings.ReplaceAll(text[span[0]:span[1]], "’", "'")
		if strings.Contains(".!?;:\n", word) {
			finish()
			continue
		}
		word = Fold(word)
		sentence = append(sentence, Word{Text: word, Singular: Singular(word), Start: span[0], End: span[1]})
	}
	finish()
	return sentences
}

// tagged fills in the tags. None of our words is one that prose splits further.
func (s Sentence) tagged() Sentence {
	texts := make([]string, len(s))
	for i, word := range s {
		texts[i] = word.Text
	}
	tokens := tagsOf(strings.Join(texts, " "))
	for i := range min(len(s), len(tokens)) {
		s[i].Tag = tokens[i].Tag
	}
	return s
}

// tagsOf is most of the work, and a captioner writes the same short sentence for many photos.
var tagsOf = remembered(128, func(words string) []prose.Token { return tag(words+" .", tagger()).Tokens() })

// tagger is loaded by tagging nothing: prose's own constructors also load its entity model.
var tagger = sync.OnceValue(func() *prose.Model { return tag("", nil).Model })

func tag(text string, model *prose.Model) *prose.Document {
	// NewDocument's error is always nil.
	document, _ := prose.NewDocument(text,
		prose.UsingModel(model), prose.WithSegmentation(false), prose.WithExtraction(false))
	return document
}

// Load reads the tagger's model now, which otherwise delays the first call of Sentences.
func Load() {
	inflector()
	tagger()
}
