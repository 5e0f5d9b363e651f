package refcap

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"regioncap/engine/box"
	"regioncap/refcap/internal/nouns"
)

var ride = []thing{
	{"sky", at(0, 0, 1000, 200)}, {"grass", at(0, 400, 1000, 200)}, {"horse", at(200, 250, 360, 300)},
	{"person", at(320, 100, 140, 320)}, {"hat blue", at(350, 100, 80, 50)}, {"car red", at(580, 380, 300, 170)},
}

func said(graph []Triplet) (texts []string) {
	for _, t := range graph {
		texts = append(texts, t.String())
	}
	return texts
}

func TestGraphByGeometry(t *testing.T) {
	graph, err := scene(t, ride...).Graph(nil, nil)
	require.NoError(t, err)
	assert.Subset(t, said(graph), []string{
		"person riding horse", "person wearing hat", "hat on person", "horse on grass", "sky above car", "car near horse", "car is red",
	})
	assert.NotContains(t, said(graph), "horse riding person")
	assert.Less(t, scores(graph)[slices.Index(said(graph), "person on grass")], float32(leastSaid), "the horse bears the rider")
	assert.IsNonIncreasing(t, scores(graph))

	digest := said(Digest(graph, 100))
	assert.Contains(t, digest, "person wearing hat")
	assert.NotContains(t, digest, "hat on person")
}

func scores(graph []Triplet) (all []float32) {
	for _, t := range graph {
		all = append(all, t.Score)
	}
	return all
}

func TestTheCaptionerChoosesAmongAllowedPredicates(t *testing.T) {
	captioner := &speaker{believes: func(_ box.Box, text string) bool { return text == " parked on the grass" }}
	graph, err := scene(t, ride...).Graph(nil, captioner)
	require.NoError(t, err)
	assert.Subset(t, said(graph), []string{"car parked on grass", "horse on grass"})
	assert.LessOrEqual(t, captioner.asked, rescoredInGraph)
}

func TestAHatHasOneWearer(t *testing.T) {
	p := scene(t, thing{"person", at(100, 100, 300, 500)}, thing{"person", at(260, 100, 300, 500)}, thing{"hat", at(270, 100, 80, 60)})
	graph, err := p.Graph(nil, nil)
	require.NoError(t, err)
	wearers := map[box.Box]bool{}
	for _, triplet := range graph {
		if triplet.Predicate == "wearing" {
			wearers[triplet.SubjectBox] = true
		}
	}
	assert.Equal(t, map[box.Box]bool{at(100, 100, 300, 500): true}, wearers)
}

func TestRulesNameRolesAndArrangementsThatExist(t *testing.T) {
	roles, err := os.ReadFile("internal/nouns/roles.yaml")
	require.NoError(t, err)
	for _, r := range rules() {
		assert.Contains(t, arrangements, r.Where)
		assert.NotEmpty(t, r.Predicates)
		for _, role := range append(r.Subject, r.Object...) {
			assert.True(t, role == nouns.Object || nouns.Listed(role) || strings.Contains(string(roles), "\n"+role+":"), role)
		}
	}
}

func TestArrangementsAreFromZeroToOne(t *testing.T) {
	boxes := rapid.Custom(func(t *rapid.T) box.Box {
		v := rapid.SliceOfN(rapid.Float32Range(0.01, 500), 4, 4).Draw(t, "box")
		return at(v[0], v[1], v[2], v[3])
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := boxes.Draw(t, "a"), boxes.Draw(t, "b")
		for name, arrangement := range arrangements {
			fit := arrangement(a, b)
			assert.True(t, fit >= 0 && fit <= 1.0001, "%s: %v", name, fit)
		}
	})
}
