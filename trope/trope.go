// Package trope works the parts of a caption's objects into the caption, after TROPE (Feinglass and
// Yang, 2024). It finds the key objects, gives them their parts among a detector's regions, words
// those as phrases, and inserts the phrases. Every byte of the base caption stays.
//
// docs/parts.md lists the rules.
package trope

import (
	"fmt"

	"regioncap/engine/box"
	"regioncap/trope/internal/english"
	"regioncap/trope/lexicon"
)

// Region is something that a detector saw.
type Region struct {
	Label     string
	Attribute string // optional: "red", "light blue"
	Box       box.Box
	Score     float32 // from 0 to 1

	// Geometry decides what is a part of what, unless the detector knows better and sets one of these.
	PartOf string // the name of the only Object whose part this can be
	Whole  bool   // it is nothing's part
}

// Options says how much detail to add. The zero value adds none.
type Options struct {
	Parts   int // the most parts for one object
	Objects Objects
}

// Objects chooses which of a caption's objects take parts.
type Objects int

const (
	// MainObject is the first object that has any parts, with the subjects joined to it by "and".
	MainObject Objects = iota
	// AllObjects is every object.
	AllObjects
)

// UnmarshalText reads "main" or "all".
func (o *Objects) UnmarshalText(text []byte) error {
	switch string(text) {
	case "main":
		*o = MainObject
	case "all":
		*o = AllObjects
	default:
		return fmt.Errorf(`objects must be "main" or "all", not %q`, text)
	}
	return nil
}

// Result is an enriched caption.
type Result struct {
	Caption string
	Parts   []Part // those that were added, in the caption's order
}

// Part is a part that a caption states. Where regions merged, its box and score are the best one's.
type Part struct {
	Object     string   `json:"object"`
	Label      string   `json:"label"` // singular
	Attributes []string `json:"attributes"`
	Box        box.Box  `json:"box"`
	Score      float32  `json:"score"`
}

// Load reads the tagger's model, which the first Parse otherwise waits for. Run it in a goroutine
// to overlap it with other start-up work.
func Load() { english.Load() }

// Caption is a parsed base caption. It is immutable, and so safe for concurrent use.
type Caption struct {
	text     string
	lexicon  *lexicon.Lexicon
	mentions []mention
	words    map[string]bool // every word and short run of words, in the singular
}

// Parse finds the nouns of a caption that could take parts. Its time is linear in the text's length.
func Parse(text string, lex *lexicon.Lexicon) *Caption {
	caption := &Caption{text: text, lexicon: lex, words: map[string]bool{}}
	for _, sentence := range english.Sentences(text) {
		caption.noteWords(sentence)
		caption.mentions = append(caption.mentions, findMentions(sentence, lex)...)
	}
	return caption
}

// Enrich adds the parts that the regions show.
func (c *Caption) Enrich(regions []Region, options Options) Result {
	if options.Parts <= 0 {
		return Result{Caption: c.text}
	}
	seen := c.survey(regions)
	objects := c.keyObjects(seen)
	return c.insert(c.assignParts(objects, seen, options))
}
