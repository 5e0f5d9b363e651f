package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/optable"
)

func TestReportDerivesRatiosAndShares(t *testing.T) {
	r := report{
		ours:     []timing{{Name: "ours", PerPhoto: 100, Latency: 200}},
		peers:    []timing{{Name: "theirs", PerPhoto: 250, Latency: 300}},
		ourStart: 1000, scriptStart: 6000,
		profile: profile{
			photos: 10, elapsed: time.Second, limits: optable.Limits{Products: map[string]float64{"int8": 400e9}},
			entries: []engine.ProfileEntry{
				{Stage: "image", Op: "norm", Time: 100 * time.Millisecond},
				{Stage: "image", Op: "linear", Precision: "int8", Operations: 150e9, Time: 500 * time.Millisecond},
			},
		},
	}
	var page strings.Builder
	require.NoError(t, r.write(&page))
	for _, want := range []string{
		"| ours | theirs | 2.50 | 1.50 |", "6.0 times sooner", "| **image** | | **60.0** |",
		"| linear, int8 | 50.0 | 300 | 75% |", "| **outside the ops** | | **40.0** |",
	} {
		assert.Contains(t, page.String(), want)
	}
}
