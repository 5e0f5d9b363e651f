package trope

import (
	"cmp"
	"slices"

	"regioncap/engine/box"
	"regioncap/trope/internal/english"
	"regioncap/trope/lexicon"
)

// sameThing is the IoU above which two boxes of one label are one detection, made twice.
const sameThing = 0.5

// Object is a thing that the caption names and that may take parts.
type Object struct {
	Name   string // singular, in lower case
	Kind   *lexicon.Kind
	Plural bool
}

// keyObject is an Object that the detector found.
type keyObject struct {
	Object
	mention   mention
	instances []box.Box // one, unless it is plural
	box       box.Box   // around them all
}

// sighting is a Region in the form that the rules compare.
type sighting struct {
	Region
	singular string
	kind     *lexicon.Kind
}

// survey folds the regions' words and sorts them, best first. It drops regions without a label or area.
func (c *Caption) survey(regions []Region) []sighting {
	seen := make([]sighting, 0, len(regions))
	for _, region := range regions {
		region.Label, region.Attribute = english.Fold(region.Label), english.Fold(region.Attribute)
		if region.Label != "" && region.Box.Area() > 0 {
			singular := english.Singular(region.Label)
			seen = append(seen, sighting{region, singular, c.kindOf(region.Label, singular)})
		}
	}
	slices.SortStableFunc(seen, func(a, b sighting) int { return cmp.Compare(b.Score, a.Score) })
	return seen
}

// kindOf tries the noun as it stands first, since the lexicon has "glasses" under that form.
func (c *Caption) kindOf(noun, singular string) *lexicon.Kind {
	return cmp.Or(c.lexicon.Kind(noun), c.lexicon.Kind(singular))
}

// Objects returns the objects that the lexicon knows, in the caption's order: those for which it is
// worth asking a detector.
func (c *Caption) Objects() []Object {
	var objects []Object
	for _, object := range c.firstMentions(nil) {
		objects = append(objects, object.Object)
	}
	return objects
}

// keyObjects returns the objects whose names are the labels of regions, in the caption's order.
func (c *Caption) keyObjects(seen []sighting) []keyObject {
	boxes := map[string][]box.Box{}
	for _, region := range seen {
		if region.PartOf == "" && !repeats(region.Box, boxes[region.singular]) {
			boxes[region.singular] = append(boxes[region.singular], region.Box)
		}
	}
	var objects []keyObject
	for _, object := range c.firstMentions(boxes) {
		if object.instances = boxes[object.Name]; len(object.instances) == 0 {
			continue
		}
		if !object.Plural {
			object.instances = object.instances[:1]
		}
		object.box = object.instances[0]
		for _, instance := range object.instances {
			object.box = object.box.Union(instance)
		}
		objects = append(objects, object)
	}
	return objects
}

func repeats(candidate box.Box, earlier []box.Box) bool {
	return slices.ContainsFunc(earlier, func(other box.Box) bool { return candidate.IoU(other) > sameThing })
}

// firstMentions names each mention by its longest ending that is in the lexicon or was detected, and
// keeps those that bring in something new. "The bird" does not, after "a robin".
func (c *Caption) firstMentions(detected map[string][]box.Box) []keyObject {
	var objects []keyObject
	named := map[string]bool{}
	for _, mention := range c.mentions {
		for _, name := range mention.endings {
			kind := c.lexicon.Kind(name)
			if kind == nil && detected[name] == nil {
				continue
			}
			if !named[name] && !kind.Is(lexicon.Setting) && !kind.Is(lexicon.BodyPart) {
				objects = append(objects, keyObject{Object: Object{name, kind, mention.plural}, mention: mention})
			}
			named[name] = true
			for ; kind != nil; kind = kind.Parent {
				named[kind.Name] = true
			}
			break
		}
	}
	return objects
}
