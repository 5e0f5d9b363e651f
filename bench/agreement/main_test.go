package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/internal/testkit"
)

func TestFloat32AgreesWithItselfAndTheDefaultMostly(t *testing.T) {
	s := settings{Paths: []string{testkit.Path("testdata", "photos")}, Captioner: testkit.Path("testdata", "tiny-smolvlm")}
	for precision, least := range map[engine.Precision]float64{engine.Float32: 1, engine.Auto: 0.7} {
		s.Precision = precision
		same, tokens, err := s.count(t.Context())
		require.NoError(t, err)
		require.Greater(t, tokens, 20)
		assert.GreaterOrEqual(t, float64(same)/float64(tokens), least, precision)
	}
}
