package engine_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/cgo"
	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/internal/testkit"
)

// The op table compares kernels with references. The answers here are written out, so they hold those to account too.

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func forEachRung(t *testing.T, op string, test func(t *testing.T, device *engine.Device)) {
	t.Helper()
	for _, precision := range []engine.Precision{engine.Float32, engine.Auto} {
		device := testkit.Device(t, precision)
		rungs, err := device.Rungs(op)
		require.NoError(t, err)
		for _, rung := range rungs {
			require.NoError(t, device.Choose(op, rung))
			t.Run(string(precision)+"/"+rung, func(t *testing.T) { test(t, device) })
		}
	}
}

func TestNMS(t *testing.T) {
	unit, wide := box.Box{X2: 1, Y2: 1}, box.Box{X2: 2, Y2: 1}
	forEachRung(t, "nms", func(t *testing.T, device *engine.Device) {
		for name, c := range map[string]struct {
			boxes         []box.Box
			scores        []float32
			classes, kept []int32
		}{
			"no boxes":            {},
			"a tie":               {[]box.Box{unit, unit, unit}, []float32{1, 2, 2}, nil, []int32{1}},
			"at the threshold":    {[]box.Box{wide, unit}, []float32{1, 2}, nil, []int32{1, 0}},
			"scores not finite":   {[]box.Box{unit, unit, unit}, []float32{nan, inf, 1}, nil, []int32{2}},
			"boxes not finite":    {[]box.Box{{X2: nan, Y2: 1}, {X2: inf, Y2: inf}, unit}, []float32{3, 2, 1}, nil, []int32{2}},
			"classes far apart":   {[]box.Box{unit, unit, unit}, []float32{3, 2, 1}, []int32{1500, 1500, math.MaxInt32}, []int32{0, 2}},
			"more than the limit": {[]box.Box{unit, unit, unit}, []float32{1, 2, 3}, []int32{-1, 0, 1}, []int32{2, 1}},
		} {
			kept, err := device.NMS(c.boxes, c.scores, c.classes, 0.5, 2)
			require.NoError(t, err, name)
			assert.Equal(t, c.kept, kept, name)
		}
	})
}

func TestIoUOfFlatAndInvertedBoxesIsZero(t *testing.T) {
	odd := []box.Box{{}, {X1: 1, X2: 1, Y2: 2}, {X1: 2, Y2: 2}, {X1: 2, Y1: 2}}
	overlaps, err := testkit.Device(t, engine.Auto).IoU(odd, append(odd, box.Box{X2: 2, Y2: 2}))
	require.NoError(t, err)
	assert.Equal(t, make([]float32, 20), overlaps)
}

func TestRoIAlign(t *testing.T) {
	ramp := []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	forEachRung(t, "roi_align", func(t *testing.T, device *engine.Device) {
		pooled := func(b box.Box, bins int, aligned bool) []float32 {
			pool := engine.Pooling{Height: 4, Width: 4, OutHeight: bins, OutWidth: bins, Scale: 1, Aligned: aligned}
			out, err := device.RoIAlign(slices.Concat(make([]float32, 16), ramp), 1, []box.Box{b}, []int32{1}, pool)
			require.NoError(t, err)
			return out
		}
		assert.Equal(t, ramp, pooled(box.Box{X2: 4, Y2: 4}, 4, true))
		assert.Equal(t, []float32{2.5, 3.5, 6.5, 7.5}, pooled(box.Box{X2: 2, Y2: 2}, 2, false))
		assert.Equal(t, []float32{0}, pooled(box.Box{X1: 6, Y1: 6, X2: 9, Y2: 9}, 1, true))
		assert.InEpsilonSlice(t, []float32{225e-12}, pooled(box.Box{X2: 1e6, Y2: 1e6}, 1, true), 0.01) // 25 samples of 10^12
	})
}

// The rows lie so far apart that the last starts past 2^31 values, and the pages between them are never touched.
func TestRoIAlignIndexesPast32Bits(t *testing.T) {
	const stride, bins = 1 << 28, 3
	forEachRung(t, "roi_align", func(t *testing.T, device *engine.Device) {
		pair, last := make([]float32, 1), make([]float32, 1)
		copy(cgo.Bytes(pair), []byte{0x80, 0x3f, 0x00, 0x40}) // 1 and 2 in bfloat16
		err := device.Run(engine.Job{Record: func(p *engine.Plan) {
			features, boxes, memory := p.Floats("features", 1, 1), p.Floats("boxes", 1, 4), p.Floats("out", bins*bins, stride/2)
			p.Output("features after", features)
			p.Output("boxes after", boxes)
			end := p.Rows(memory, bins*bins-1, 1)
			end.Cols, end.Stride = 1, 1
			p.Output("last", end)
			engine.Record(p, cgo.RoIAlign{
				Features: cgo.Tensor{Buffer: features.Buffer, Type: cgo.BFloat16, Rows: 1, Cols: 2, Stride: 2}, Boxes: boxes.Tensor,
				Out:    cgo.Tensor{Buffer: memory.Buffer, Type: cgo.BFloat16, Rows: bins * bins, Cols: 2, Stride: stride},
				Height: 1, Width: 1, OutHeight: bins, OutWidth: bins, Scale: 1,
			})
		}}, engine.Data{"features": pair, "boxes": []float32{0, 0, 1, 1}, "out": []float32{}, "last": last})
		if err != nil && strings.Contains(err.Error(), "out of memory") {
			t.Skip(err)
		}
		require.NoError(t, err)
		assert.Equal(t, pair, last)
	})
}

func TestAttentionIgnoresWhatIsMasked(t *testing.T) {
	const tokens, size = 9, 32
	ones := slices.Repeat([]float32{1}, tokens*size)
	lastIsNaN := slices.Concat(ones[size:], slices.Repeat([]float32{nan}, size))
	forEachRung(t, "attention", func(t *testing.T, device *engine.Device) {
		out, err := device.Attention(ones, lastIsNaN, lastIsNaN, engine.Heads{Size: size, Count: 1, Sequences: []engine.Span{
			{Queries: 2}, {FirstQuery: 2, Queries: tokens - 2, Keys: tokens - 1},
		}})
		require.NoError(t, err)
		assert.Equal(t, make([]float32, 2*size), out[:2*size], "queries that see nothing")
		assert.InDeltaSlice(t, ones[2*size:], out[2*size:], 0.02, "NaN past the sequence")

		out, err = device.Attention(ones, lastIsNaN, lastIsNaN, engine.Heads{Size: size, Count: 1, Causal: true})
		require.NoError(t, err)
		assert.InDeltaSlice(t, ones[size:], out[:len(out)-size], 0.02, "NaN in a later key and value")
	})
}

func TestFunctionsRefuseWhatDoesNotFit(t *testing.T) {
	device := testkit.Device(t, engine.Auto)
	one, four := []box.Box{{X2: 1, Y2: 1}}, make([]float32, 4)
	pool := engine.Pooling{Height: 2, Width: 2, OutHeight: 1, OutWidth: 1, Scale: 1}
	failure := func(_ any, err error) error { return err }
	for message, err := range map[string]error{
		"1 boxes, 4 scores":      failure(device.NMS(one, four, nil, 0.5, 1)),
		"the threshold is NaN":   failure(device.NMS(one, four[:1], nil, nan, 1)),
		"not maps of 2 by 2":     failure(device.RoIAlign(four, 3, one, nil, pool)),
		"image is out of range":  failure(device.RoIAlign(four, 1, one, []int32{1}, pool)),
		"must be from 1 to":      failure(device.RoIAlign(four, 1, one, nil, engine.Pooling{Height: 2, Width: 2, OutHeight: -1})),
		"scale must be positive": failure(device.RoIAlign(four, 1, one, nil, engine.Pooling{Height: 2, Width: 2, OutHeight: 1, OutWidth: 1})),
		"0 heads of 0":           failure(device.Attention(four, four, four, engine.Heads{})),
		"are not rows of 3":      failure(device.Attention(four, four, four, engine.Heads{Size: 3, Count: 1})),
		"1 of the 2 queries":     failure(device.Attention(four, four, four, engine.Heads{Size: 2, Count: 1, Sequences: []engine.Span{{Queries: 1}}})),
		"lie within 2 keys":      failure(device.Attention(four, four, four, engine.Heads{Size: 2, Count: 1, Sequences: []engine.Span{{Queries: 2, Keys: 3}}})),
	} {
		assert.ErrorContains(t, err, message)
	}
}
