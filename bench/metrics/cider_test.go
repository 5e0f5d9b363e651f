package metrics

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The expected scores in this file come from pycocoevalcap 1.2, given the same words.
const tolerance = 1e-8

func TestCIDErDMatchesPycocoevalcap(t *testing.T) {
	references := map[string][]string{
		"bird":        {"A red bird sits on a branch.", "The red bird is on a thin branch"},
		"dog":         {"a dog runs on the beach", "A brown dog's ball", "Dog!"},
		"cats":        {"two cats sleep on a sofa"},
		"café":        {"A café in the rain"},
		"uncaptioned": {"a red bird in the rain"},
	}
	captions := map[string]string{
		"bird": "A red, red bird on a branch.",
		"dog":  "the dog's ball",
		"cats": "",
		"café": "A CAFÉ in the rain at night, with 2 open doors and a dog",
	}
	assert.InDelta(t, 1.6434408118, CIDErD(captions, references), tolerance)
}

func TestCIDErDScoresZeroForACaptionWithoutReferences(t *testing.T) {
	captions := map[string]string{"known": "a bird on a branch", "unknown": "a dog on the beach"}
	references := map[string][]string{"known": {"a bird on a branch"}}
	assert.InDelta(t, ciderScale/2, CIDErD(captions, references), tolerance)
	assert.Zero(t, CIDErD(nil, references))
}

func TestCIDErDOfPublishedCaptions(t *testing.T) {
	for results, want := range map[string]float64{
		"birds/oscar.json":          0.056436315,
		"birds/oscar_trope_1.json":  0.097897390,
		"birds/oscar_trope_5.json":  0.023874034,
		"sydney/oscar.json":         0.052354314,
		"sydney/oscar_trope_1.json": 0.065503287,
		"sydney/oscar_trope_5.json": 0.056128243,
	} {
		t.Run(results, func(t *testing.T) {
			resultsPath := filepath.Join("../../../shared/data", results)
			referencesPath := filepath.Join(filepath.Dir(resultsPath), "references.json")
			references, err := ReadReferences(referencesPath)
			if errors.Is(err, fs.ErrNotExist) {
				t.Skip("no evaluation data")
			}
			require.NoError(t, err)
			assert.InDelta(t, want, CIDErD(readResults(t, resultsPath, referencesPath), references), tolerance)
		})
	}
}

func readResults(t *testing.T, resultsPath, referencesPath string) map[string]string {
	t.Helper()
	var annotations cocoAnnotations
	require.NoError(t, readJSON(referencesPath, &annotations))
	var results []cocoCaption
	require.NoError(t, readJSON(resultsPath, &results))
	names, captions := annotations.fileNames(), map[string]string{}
	for _, result := range results {
		captions[names[result.ImageID]] = result.Caption
	}
	return captions
}
