package metrics

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/internal/rows"
)

// assertPycocoevalcap compares with its scores for the same words, from version 1.2: BLEU 1 to 4, ROUGE-L, CIDEr-D.
func assertPycocoevalcap(t *testing.T, want []float64, samples []Sample) {
	t.Helper()
	s := Score(samples)
	assert.InDeltaSlice(t, want, []float64{s.Bleu1, s.Bleu2, s.Bleu3, s.Bleu4, s.RougeL, s.CIDEr}, 1e-8)
}

func TestScoresMatchPycocoevalcap(t *testing.T) {
	assertPycocoevalcap(t, []float64{0.600000000, 0.522232968, 0.415573958, 0.307761115, 0.578105562, 1.643440812}, []Sample{
		{"A red, red bird on a branch.", []string{"A red bird sits on a branch.", "The red bird is on a thin branch"}},
		{"the dog's ball", []string{"a dog runs on the beach", "A brown dog's ball", "Dog!"}},
		{"", []string{"two cats sleep on a sofa"}},
		{"A CAFÉ in the rain at night, with 2 open doors and a dog", []string{"A café in the rain"}},
	})
	assertPycocoevalcap(t, []float64{0.223130160, 0.223130160, 0.223130160, 0.007055995, 0.509139822, 2.300418641}, []Sample{
		{"a red bird", []string{"a red bird sits on a branch"}},
		{"dog", []string{"a dog runs", "the brown dog runs far"}},
	})
	assert.Zero(t, Score(nil))
}

func TestScoresOfThePublishedCaptions(t *testing.T) {
	for results, want := range map[string][]float64{
		"birds/oscar.json":         {0.516910925, 0.313607690, 0.183470565, 0.091329917, 0.345338646, 0.056436315},
		"birds/oscar_trope_1.json": {0.630725863, 0.449746825, 0.324538762, 0.227050375, 0.419507383, 0.097897390},
		"birds/oscar_trope_5.json": {0.512068966, 0.364128117, 0.241831230, 0.153476185, 0.407324400, 0.023874034},
		"sydney/oscar.json":        {0.283190445, 0.061823512, 0.000000203, 0.000000000, 0.226942975, 0.052354314},
		"ucm/oscar_trope_5.json":   {0.206270627, 0.076025736, 0.019299901, 0.000001479, 0.200841559, 0.046810941},
	} {
		t.Run(results, func(t *testing.T) {
			path := filepath.Join("../../../shared/data", results)
			if _, err := os.Stat(path); err != nil {
				t.Skip("no evaluation data")
			}
			references, err := ReadReferences(filepath.Join(filepath.Dir(path), "references.json"))
			require.NoError(t, err)
			captions, err := rows.ReadCaptions(path)
			require.NoError(t, err)
			samples, err := references.Match(captions)
			require.NoError(t, err)
			assertPycocoevalcap(t, want, samples)
		})
	}
}

func TestContentWords(t *testing.T) {
	scores := Score([]Sample{{"A bird with red wings on a rock.", []string{"The bird has a red wing.", "A small bird's beak."}}})
	assert.InDelta(t, 3.0/4, scores.Precision, 1e-9, "all but the rock")
	assert.InDelta(t, 4.0/6, scores.Recall, 1e-9, "the bird twice, but neither small nor the beak")
}
