package lexicon

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"regioncap/trope/internal/english"
)

// MaxWords is the limit on the words in a kind's name or a part's.
const MaxWords = 3

//go:embed lexicon.yaml
var defaultYAML []byte

// Default returns the built-in lexicon.
var Default = sync.OnceValue(func() *Lexicon {
	entries, err := decode(defaultYAML)
	var lexicon *Lexicon
	if err == nil {
		lexicon, err = build(entries)
	}
	if err != nil {
		panic(fmt.Errorf("the embedded lexicon.yaml: %w", err))
	}
	return lexicon
})

// entry is a kind as the file has it.
type entry struct {
	Is      string          `yaml:"is"`
	Names   []string        `yaml:"names"`
	Parts   map[string]Part `yaml:"parts"`
	Without []string        `yaml:"without"` // parts that it does not inherit
	Guess   bool            `yaml:"guess"`
}

func decode(text []byte) (entries map[string]entry, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err = decoder.Decode(&entries); errors.Is(err, io.EOF) {
		return nil, errors.New("it has no kinds")
	}
	return entries, err
}

// Extend returns a lexicon with the kinds in a YAML text as well. A kind that exists gains names and parts, and where
// both have a name or a part, the text's wins.
func (l *Lexicon) Extend(text []byte) (*Lexicon, error) {
	additions, err := decode(text)
	if err != nil {
		return nil, err
	}
	entries := map[string]entry{}
	maps.Copy(entries, l.entries)
	for _, written := range slices.Sorted(maps.Keys(additions)) {
		name, added := asNoun(written), additions[written]
		for i, noun := range added.Names {
			added.Names[i] = asNoun(noun)
		}
		if owner := l.kinds[name]; owner != nil && owner.Name != name {
			added.Is = cmp.Or(added.Is, owner.Name) // "robin: {parts: ...}" is still a bird
		}
		for _, noun := range append(added.Names, name) {
			if owner := l.kinds[noun]; owner != nil {
				former := entries[owner.Name]
				former.Names = slices.DeleteFunc(slices.Clone(former.Names), func(other string) bool { return other == noun })
				entries[owner.Name] = former
			}
		}
		entries[name] = entries[name].with(added)
	}
	return build(entries)
}

// asNoun gives a name the form in which a caption's nouns are looked up.
func asNoun(name string) string { return english.Lemma(english.Fold(name)) }

func (e entry) with(added entry) entry {
	parts := map[string]Part{}
	maps.Copy(parts, e.Parts)
	for label, part := range added.Parts {
		parts[english.Fold(label)] = part
	}
	return entry{
		Is: cmp.Or(asNoun(added.Is), e.Is), Names: slices.Concat(e.Names, added.Names), Parts: parts,
		Without: slices.Concat(e.Without, added.Without), Guess: e.Guess || added.Guess,
	}
}

func build(entries map[string]entry) (*Lexicon, error) {
	lexicon := &Lexicon{entries: entries, kinds: map[string]*Kind{}}
	names := slices.Sorted(maps.Keys(entries))
	for _, name := range names {
		parts, err := inheritParts(name, entries)
		if err != nil {
			return nil, fmt.Errorf("kind %q: %w", name, err)
		}
		kind := newKind(name, parts)
		for _, noun := range append([]string{name}, entries[name].Names...) {
			if other := lexicon.kinds[noun]; other != nil && other != kind {
				return nil, fmt.Errorf("%q names both %q and %q", noun, other.Name, name)
			}
			if err := checkName(noun); err != nil {
				return nil, fmt.Errorf("kind %q: %w", name, err)
			}
			lexicon.kinds[noun] = kind
		}
		if entries[name].Guess {
			lexicon.guesses = append(lexicon.guesses, kind)
		}
	}
	for _, name := range names {
		lexicon.kinds[name].Parent = lexicon.kinds[entries[name].Is]
	}
	return lexicon, nil
}

// inheritParts gathers a kind's parts from its ancestry, where the nearest definition wins.
func inheritParts(name string, entries map[string]entry) ([]Part, error) {
	var parts []Part
	settled := map[string]bool{}
	for visited := map[string]bool{}; name != ""; name = entries[name].Is {
		if _, ok := entries[name]; !ok {
			return nil, fmt.Errorf("its ancestor %q is not a kind", name)
		}
		if visited[name] {
			return nil, fmt.Errorf("%q is its own ancestor", name)
		}
		visited[name] = true
		for _, label := range entries[name].Without {
			settled[label] = true
		}
		for label, part := range entries[name].Parts {
			part.Name = label
			part = part.withDefaults()
			if err := part.check(); err != nil {
				return nil, fmt.Errorf("part %q: %w", label, err)
			}
			if !settled[label] {
				parts, settled[label] = append(parts, part), true
			}
		}
	}
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.Name, b.Name) })
	return parts, nil
}

func (p Part) withDefaults() Part {
	p.Telling, p.Largest = cmp.Or(p.Telling, 0.5), cmp.Or(p.Largest, 0.5)
	p.Evidence, p.Certainty = cmp.Or(p.Evidence, 0.3), cmp.Or(p.Certainty, 0.5)
	return p
}

func (p Part) check() error {
	for _, share := range []float32{p.Telling, p.Largest, p.Evidence, p.Certainty, p.Long} {
		if !(share >= 0 && share <= 1) {
			return errors.New("telling, largest, evidence, certainty and long must be from 0 to 1")
		}
	}
	if w := p.Within; w != [4]float32{} && !(-1 <= w[0] && w[0] < w[2] && w[2] <= 2 && -1 <= w[1] && w[1] < w[3] && w[3] <= 2) {
		return errors.New("within must be [left, top, right, bottom], each from -1 to 2")
	}
	for _, label := range slices.Concat(p.Labels(), p.Prompts(), p.Colors, p.Materials, p.Patterns) {
		if err := checkName(label); err != nil {
			return err
		}
	}
	return nil
}

func checkName(name string) error {
	if words := len(strings.Fields(name)); words == 0 || words > MaxWords {
		return fmt.Errorf("%q must have from 1 to %d words", name, MaxWords)
	}
	return nil
}
