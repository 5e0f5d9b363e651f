package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/internal/testkit"
)

func TestRungsAreChosenByName(t *testing.T) {
	device := testkit.Device(t, engine.Auto)
	for _, op := range []string{"attention", "nms", "roi_align"} {
		rungs, err := device.Rungs(op)
		require.NoError(t, err)
		assert.Equal(t, engine.Tuned, rungs[0])
		assert.Contains(t, rungs, "plain")
	}
	assert.ErrorContains(t, device.Choose("nms", "fast"), `nms has no rung "fast"`)
	assert.ErrorContains(t, device.Choose("blur", "plain"), `unknown op "blur"`)
}

func TestTheTunedRungRunsWhatAnotherDeclines(t *testing.T) {
	device := testkit.Device(t, engine.Auto)
	require.NoError(t, device.Choose("nms", "plain"))
	for declined, size := range []int{3, 30000} {
		scores := make([]float32, size)
		scores[2] = 1
		kept, err := device.NMS(make([]box.Box, size), scores, nil, 0.5, 2)
		require.NoError(t, err)
		assert.Equal(t, []int32{2, 0}, kept)
		steps, err := device.Declined("nms")
		require.NoError(t, err)
		assert.Equal(t, declined, steps)
	}
}
