// Package lexicon knows kinds of object, their names, and the parts that each can have.
// docs/parts.md describes its file format.
package lexicon

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
)

// The kinds that TROPE's rules refer to.
const (
	Person   = "person"
	BodyPart = "body part" // what never gets a colour on a person
	Attire   = "attire"    // hair, clothes and things worn: all that a person's parts can be
	Setting  = "setting"   // places, surfaces and words for the picture, which take no parts
)

// Lexicon is immutable, and so safe for concurrent use.
type Lexicon struct {
	kinds map[string]*Kind // by each of their names
}

// Kind is a class of objects with the same parts. A nil Kind is that of an unknown noun.
type Kind struct {
	Name   string
	Parent *Kind
	Parts  []Part // its own and those it inherits, by name
}

// Part is something that objects of a kind can show.
type Part struct {
	// Name is singular, or plural for what is described together ("wings").
	Name string `yaml:"-"`
	// Ask is what a detector is asked in place of Name, where that is too vague alone.
	Ask string `yaml:"ask"`
	// Or lists what may be there in its place: a jacket, where a shirt would be.
	Or []string `yaml:"or"`
	// Also lists other words with which a caption may have covered it already.
	Also []string `yaml:"also"`
	// Telling is how much it says about its object, above 0 and up to 1.
	Telling float32 `yaml:"telling"`
	// Largest is the greatest share of its object's box that it can plausibly fill.
	Largest float32 `yaml:"largest"`
	// Evidence is the least ratio of its detector score to its object's that shows it to be there.
	Evidence float32 `yaml:"evidence"`
	// Colors, unless empty, lists its own colour words, among which the detector alone chooses.
	Colors []string `yaml:"colors"`
}

// Labels returns the part's name and its alternatives.
func (p Part) Labels() []string { return append([]string{p.Name}, p.Or...) }

// Prompts returns what a detector is asked for each of Labels.
func (p Part) Prompts() []string { return append([]string{cmp.Or(p.Ask, p.Name)}, p.Or...) }

//go:embed lexicon.yaml
var defaultYAML []byte

// Default returns the built-in lexicon.
var Default = sync.OnceValue(func() *Lexicon {
	lexicon, err := Parse(defaultYAML)
	if err != nil {
		panic(fmt.Errorf("the embedded lexicon.yaml: %w", err))
	}
	return lexicon
})

// entry is a kind as the file has it.
type entry struct {
	Is    string          `yaml:"is"`
	Names []string        `yaml:"names"`
	Parts map[string]Part `yaml:"parts"`
}

// Parse reads a lexicon from YAML.
func Parse(text []byte) (*Lexicon, error) {
	var entries map[string]entry
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&entries); err != nil {
		return nil, fmt.Errorf("reading the lexicon: %w", err)
	}
	lexicon := &Lexicon{kinds: map[string]*Kind{}}
	names := slices.Sorted(maps.Keys(entries))
	for _, name := range names {
		parts, err := inheritParts(name, entries)
		if err != nil {
			return nil, fmt.Errorf("kind %q: %w", name, err)
		}
		kind := &Kind{Name: name, Parts: parts}
		for _, noun := range append(entries[name].Names, name) {
			if other := lexicon.kinds[noun]; other != nil {
				return nil, fmt.Errorf("%q names both %q and %q", noun, other.Name, name)
			}
			lexicon.kinds[noun] = kind
		}
	}
	for _, name := range names {
		lexicon.kinds[name].Parent = lexicon.kinds[entries[name].Is]
	}
	return lexicon, nil
}

// inheritParts gathers a kind's parts from its ancestry, where the nearest definition wins.
func inheritParts(name string, entries map[string]entry) ([]Part, error) {
	parts := map[string]Part{}
	for visited := map[string]bool{}; name != ""; name = entries[name].Is {
		if _, ok := entries[name]; !ok {
			return nil, fmt.Errorf("its ancestor %q is not a kind", name)
		}
		if visited[name] {
			return nil, fmt.Errorf("%q is its own ancestor", name)
		}
		visited[name] = true
		for label, part := range entries[name].Parts {
			part.Name = label
			part.Telling = cmp.Or(part.Telling, DefaultTelling)
			part.Largest = cmp.Or(part.Largest, defaultLargest)
			part.Evidence = cmp.Or(part.Evidence, defaultEvidence)
			if !isShare(part.Telling) || !isShare(part.Largest) || !isShare(part.Evidence) {
				return nil, fmt.Errorf("part %q: telling, largest and evidence must be above 0 and at most 1", label)
			}
			if _, overridden := parts[label]; !overridden {
				parts[label] = part
			}
		}
	}
	return slices.SortedFunc(maps.Values(parts), func(a, b Part) int { return cmp.Compare(a.Name, b.Name) }), nil
}

// DefaultTelling is how telling a part is taken to be where the lexicon does not say.
const DefaultTelling = 0.5

const (
	defaultLargest  = 0.5
	defaultEvidence = 0.3
)

func isShare(value float32) bool { return value > 0 && value <= 1 }

// Kind returns the kind that a singular, lower-case noun names, or nil.
func (l *Lexicon) Kind(noun string) *Kind { return l.kinds[noun] }

// Is reports whether k is the named kind or descends from it.
func (k *Kind) Is(name string) bool {
	for ; k != nil; k = k.Parent {
		if k.Name == name {
			return true
		}
	}
	return false
}

// Related reports whether one thing could be of both kinds: a duck is a bird, and an animal.
func (k *Kind) Related(other *Kind) bool {
	return k != nil && other != nil && (k.Is(other.Name) || other.Is(k.Name))
}
