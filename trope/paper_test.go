package trope_test

import (
	"testing"

	"regioncap/engine/box"
	"regioncap/trope"
)

func TestPaperRules(t *testing.T) {
	scene := row(woman, horse, one("beach", "wet/sand"))
	petals := one("flower", "white/petal", "pink/petal", "green/stem")
	check(t, trope.Options{Parts: 2, Rules: trope.PaperRules}, []rule{
		{"every noun", "A woman[ with a white dress and brown hair] rides a horse[ with a black mane] on the beach[ with wet sand].", scene},
		{"items of a list", "A field with a horse[ with a black mane] and a bear[ with a pink nose].", row(horse, bear)},
		{"no compound", "A grizzly bear sits.", bear},
		{"nothing before of", "A bowl of soup[ with a green herb]", row(one("bowl", "blue/rim"), one("soup", "green/herb"))},
		{"a possessive", "A bear's den[ with a pink nose] is dark.", bear},
		{"an existing with", "A bear with[ a pink nose in addition to] a fish.", bear},
		{"a plural spans its regions", "Two bears[ with a pink nose and a red hat] sit.", row(bear, one("bear", "red/hat"))},
		{"a word of the caption", "A bird[ with an orange beak] turns its head.", bird},
		{"an adjective", "A bear[ with a pink nose].", one("bear", "/white", "pink/nose")},
		{"merged attributes", "A flower[ with white and pink petals and a green stem].", petals},
		{"the smaller takes a label first", "A truck carries a horse[ with a black mane].", plus(horse, "truck", "", box.Box{X2: 300, Y2: 300})},
	})
	check(t, trope.Options{Parts: 1, Rules: trope.PaperRules}, []rule{
		{"one attribute, seen once", "A flower[ with a white petal].", petals},
		{"one attribute, seen twice", "A bird[ with blue wings].", one("bird", "blue/wing", "blue/wing")},
	})
}

func TestThePapersOptions(t *testing.T) {
	// The dial is the surest, the knob lies furthest inside, and the lever is the best on both counts.
	gizmo := []trope.Region{
		{Label: "gizmo", Box: firstColumn, Score: 1},
		{Label: "dial", Attribute: "red", Box: box.Box{X1: 94, X2: 104, Y2: 10}, Score: 0.9},
		{Label: "lever", Attribute: "blue", Box: box.Box{X1: 91, X2: 101, Y2: 10}, Score: 0.8},
		{Label: "knob", Attribute: "green", Box: box.Box{X2: 10, Y2: 10}, Score: 0.1},
	}
	for _, rules := range []trope.Rules{trope.DefaultRules, trope.PaperRules} {
		for caption, options := range map[string]trope.Options{
			"A gizmo[ with a blue lever].":                  {Parts: 1},
			"A gizmo[ with a red dial].":                    {Parts: 1, Rank: trope.ScoreOnly},
			"A gizmo[ with a green knob].":                  {Parts: 1, Rank: trope.OverlapOnly},
			"A gizmo[ with a blue lever and a green knob].": {Parts: 3, Threshold: 0.75},
			"A gizmo[ with blue and red].":                  {Parts: 2, Wording: trope.DescriptorOnly},
			"A gizmo[ with a lever and a dial].":            {Parts: 2, Wording: trope.PartOnly},
		} {
			options.Rules = rules
			check(t, options, []rule{{string(rules), caption, gizmo}})
		}
	}
}
