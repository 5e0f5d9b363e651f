// Package parts finds the parts of a caption's objects in a photo, names their colours, and has
// package trope work them into the caption. Where the evidence is weak it says nothing.
//
// An open-vocabulary detector is of no use when asked for every part of everything, so the lexicon
// says which parts to ask for. docs/parts.md lists the rules.
package parts

import (
	"errors"
	"slices"

	"regioncap/engine/box"
	"regioncap/engine/photo"
	"regioncap/trope"
	"regioncap/trope/lexicon"
)

// Regions is an open-vocabulary detector's view of one photo.
type Regions interface {
	// Boxes returns the candidate regions, in the original upright photo's pixels.
	Boxes() []box.Box
	// Logits returns [label][region], before the sigmoid, for each text exactly as given.
	Logits(labels []string) ([][]float32, error)
}

// Finder is safe for concurrent use.
type Finder struct {
	lexicon func() *lexicon.Lexicon // waits for it to load
}

// NewFinder returns at once. The built-in lexicon and the tagger load in the background.
func NewFinder() *Finder {
	go func() {
		lexicon.Default()
		trope.Load()
	}()
	return &Finder{lexicon: lexicon.Default}
}

// Query is what to look for in one photo.
type Query struct {
	base    string
	options trope.Options
	caption *trope.Caption
	targets []target
	subject *box.Box // where the first object is, if the caller knows
}

// target is an object, and those of its kind's parts that the caption has not mentioned.
type target struct {
	trope.Object
	wanted []lexicon.Part
}

// Prepare parses a base caption. Unless options asks for no parts, it waits for the tagger to load.
func (f *Finder) Prepare(base string, options trope.Options) *Query {
	query := &Query{base: base, options: options}
	if options.Parts <= 0 {
		return query
	}
	query.caption = trope.Parse(base, f.lexicon())
	for _, object := range query.caption.Objects() {
		if wanted := slices.DeleteFunc(slices.Clone(object.Kind.Parts), query.caption.Says); len(wanted) > 0 {
			query.targets = append(query.targets, target{object, wanted})
		}
	}
	return query
}

// PrepareAt is Prepare for a caption about one known thing: its first object, which is in the given box. Only that
// object takes parts, and only from that box.
func (f *Finder) PrepareAt(base string, subject box.Box, options trope.Options) *Query {
	query := f.Prepare(base, options)
	if query.Empty() || query.targets[0].Name != query.caption.Objects()[0].Name {
		return &Query{base: base}
	}
	query.targets, query.subject = query.targets[:1], &subject
	return query
}

// Empty reports whether there is nothing to look for. Run then ignores its arguments and returns the
// base caption, so the detector need not run.
func (q *Query) Empty() bool { return len(q.targets) == 0 }

// Run returns the caption with its objects' parts. The pixels may be any resized view of the photo.
// It calls regions.Logits at most once, with labels from a fixed set.
func (q *Query) Run(pixels *photo.Photo, regions Regions) (trope.Result, error) {
	if q.Empty() {
		return trope.Result{Caption: q.base}, nil
	}
	if min(pixels.Width, pixels.Height, pixels.Original.X, pixels.Original.Y) <= 0 ||
		len(pixels.Pix) != 3*pixels.Width*pixels.Height {
		return trope.Result{}, errors.New("finding parts: the photo's pixels do not match its size")
	}
	if isMonochrome(pixels) {
		return trope.Result{Caption: q.base}, nil
	}
	detected, err := detect(regions, q.labels())
	if err != nil {
		return trope.Result{}, err
	}
	return q.caption.Enrich(q.describe(pixels, detected), q.options), nil
}

// labels returns every text that the detector is asked for.
func (q *Query) labels() []string {
	labels := []string{lexicon.Person}
	for _, target := range q.targets {
		labels = append(labels, target.Kind.Name)
		for _, part := range target.wanted {
			labels = append(labels, part.Prompts()...)
			for _, choice := range colorChoices(part) {
				labels = append(labels, choice.prompts...)
			}
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// describe returns the regions for TROPE: the objects, their coloured parts, and any people, whose
// bodies must not be taken for parts of what they hold or ride.
func (q *Query) describe(pixels *photo.Photo, detected detections) []trope.Region {
	var regions []trope.Region
	for _, person := range detected.instances(lexicon.Person) {
		regions = append(regions, person.whole(lexicon.Person))
	}
	for _, target := range q.targets {
		for _, instance := range q.instances(target, detected) {
			regions = append(regions, instance.whole(target.Name))
			figure := newFigure(pixels, instance.box)
			for _, part := range target.wanted {
				found, ok := detected.part(part, instance)
				if !ok {
					continue
				}
				color, certainty := nameColor(part, found, detected, figure)
				if certainty < minCertainty {
					continue
				}
				regions = append(regions, trope.Region{
					Label: found.label, Attribute: color, Box: found.box, Score: found.score * certainty, PartOf: target.Name,
				})
			}
		}
	}
	return regions
}

func (q *Query) instances(wanted target, detected detections) []detection {
	if q.subject != nil {
		return []detection{detected.given(wanted.Kind.Name, *q.subject)}
	}
	return detected.locate(wanted, q.targets)
}
