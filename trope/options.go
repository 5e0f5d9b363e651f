package trope

import (
	"cmp"
	"fmt"
	"slices"

	"regioncap/trope/lexicon"
)

// MaxParts is the limit on Options.Parts.
const MaxParts = 20

// DefaultThreshold is the paper's T.
const DefaultThreshold = 0.5

// Options says what detail to add. The zero value adds none, and an empty choice is the first of its kind.
type Options struct {
	Parts   int // the most parts for one object
	Objects Objects
	Style   Style
	Lexicon *lexicon.Lexicon // by default, the built-in one

	// The rest are for the paper's experiments.
	Rules     Rules
	Threshold float32 // the share of a region's own area that must lie in its object's box; 0 is DefaultThreshold
	Rank      Rank
	Wording   Wording
}

// Objects chooses which of a caption's objects take parts. Under PaperRules, all do.
type Objects string

// The choices of objects.
const (
	MainObject Objects = "main" // the first that has any parts, with the subjects joined to it by "and"
	AllObjects Objects = "all"
)

// Style chooses how much of a caption is kept.
type Style string

// The styles.
const (
	SceneStyle   Style = "scene"   // all of it
	SubjectStyle Style = "subject" // its main object, as a catalogue or a field guide would describe it
)

// Rules chooses the key objects, their parts, and how those join the caption.
type Rules string

// The sets of rules.
const (
	DefaultRules Rules = "default"
	PaperRules   Rules = "paper" // those of the authors' published captions, without their faults
)

// Rank chooses the evidence by which parts are ordered.
type Rank string

// The choices of evidence.
const (
	ScoreAndOverlap Rank = "both"
	ScoreOnly       Rank = "score"
	OverlapOnly     Rank = "overlap"
)

// Wording chooses the words of a phrase.
type Wording string

// The choices of words.
const (
	DescriptorAndPart Wording = "both"       // "a red head"
	DescriptorOnly    Wording = "descriptor" // "red"
	PartOnly          Wording = "part"       // "a head"
)

// Check refuses options that are unknown or past their limits.
func (o Options) Check() error {
	switch {
	case o.Parts < 0 || o.Parts > MaxParts:
		return fmt.Errorf("the number of parts is %d, but must be from 0 to %d", o.Parts, MaxParts)
	case !(o.Threshold >= 0 && o.Threshold <= 1):
		return fmt.Errorf("the threshold is %v, but must be from 0 to 1", o.Threshold)
	}
	return cmp.Or(
		oneOf("objects", o.Objects, MainObject, AllObjects),
		oneOf("style", o.Style, SceneStyle, SubjectStyle),
		oneOf("rules", o.Rules, DefaultRules, PaperRules),
		oneOf("rank", o.Rank, ScoreAndOverlap, ScoreOnly, OverlapOnly),
		oneOf("wording", o.Wording, DescriptorAndPart, DescriptorOnly, PartOnly))
}

func oneOf[T ~string](option string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%s must be one of %q, not %q", option, choices, value)
}

// evidence returns a region's overlap and score, with a constant for one that the rank ignores.
func (r Rank) evidence(overlap, score float32) (float32, float32) {
	switch r {
	case ScoreOnly:
		return 1, score
	case OverlapOnly:
		return overlap, 1
	}
	return overlap, score
}
