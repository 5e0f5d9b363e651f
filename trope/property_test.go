package trope_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"regioncap/engine/box"
	"regioncap/trope"
)

func TestEveryByteOfTheBaseCaptionSurvives(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.checks", "2000"))

	nouns := []string{"bird", "man", "woman", "teddy bear", "sheep", "gizmo", "head", "hair", "glasses"}
	grammar := []string{"A", "a", "the", "two", "birds", "group", "of", "with", "and", "has", "walks", "black", ",", ".", "'s", "’s", "'"}
	piece := rapid.OneOf(rapid.SampledFrom(nouns), rapid.SampledFrom(grammar), rapid.SampledFrom(grammar), rapid.String(),
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 1, 3), func(bytes []byte) string { return string(bytes) }))
	gap := rapid.SampledFrom([]string{" ", " ", " ", "", "  ", "\r\n", "\u00a0"})
	words := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string { return piece.Draw(t, "piece") + gap.Draw(t, "gap") }), 3, 30)
	coordinate := rapid.Float32Range(0, 10)
	region := rapid.Custom(func(t *rapid.T) trope.Region {
		return trope.Region{
			Label:     rapid.OneOf(rapid.SampledFrom(nouns), rapid.String()).Draw(t, "label"),
			Attribute: rapid.SampledFrom([]string{"", "red", "light blue"}).Draw(t, "attribute"),
			Box:       box.Box{X1: coordinate.Draw(t, "x1"), X2: coordinate.Draw(t, "x2"), Y2: coordinate.Draw(t, "y2")},
			Score:     rapid.Float32Range(0, 1).Draw(t, "score"),
		}
	})

	runs, enriched := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		base := strings.Join(words.Draw(t, "words"), "")
		options := trope.Options{
			Parts:   rapid.IntRange(1, 4).Draw(t, "parts"),
			Objects: rapid.SampledFrom([]trope.Objects{trope.MainObject, trope.AllObjects}).Draw(t, "objects"),
			Style:   rapid.SampledFrom([]trope.Style{trope.SceneStyle, trope.SceneStyle, trope.SubjectStyle}).Draw(t, "style"),
			Rules:   rapid.SampledFrom([]trope.Rules{trope.DefaultRules, trope.PaperRules}).Draw(t, "rules"),
			Wording: rapid.SampledFrom([]trope.Wording{"", trope.DescriptorOnly, trope.PartOnly}).Draw(t, "wording"),
		}
		result := trope.Parse(base, options).Enrich(rapid.SliceOfN(region, 10, 30).Draw(t, "regions"))
		if options.Style == trope.SubjectStyle {
			base = result.Base
		}
		require.Equal(t, base, result.Base)

		rest := result.Caption
		for i := range len(base) {
			var found bool
			_, rest, found = strings.Cut(rest, base[i:i+1])
			require.True(t, found, "byte %d of %q is not in %q", i, base, result.Caption)
		}
		require.Equal(t, len(result.Parts) == 0, result.Caption == base)
		if runs++; len(result.Parts) > 0 {
			enriched++
		}
	})
	require.Greater(t, enriched, runs/25, "too few captions gained parts for the property to mean much")
}
