package optable_test

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/optable"
	"regioncap/internal/testkit"
)

func TestSmallCases(t *testing.T) {
	for _, precision := range []engine.Precision{engine.Float32, engine.BFloat16, engine.Int8} {
		t.Run(string(precision), func(t *testing.T) {
			device := testkit.Device(t, precision)
			t.Log(device.Name())
			require.NoError(t, optable.Check(device, optable.Cases(optable.Small)))
		})
	}
}

func TestLargeAndTimedCases(t *testing.T) {
	if testing.Short() {
		t.Skip("takes several seconds")
	}
	device := testkit.Device(t, engine.Auto)
	require.NoError(t, optable.Check(device, optable.Cases(optable.Large, optable.Timed), engine.Tuned))
}

// The back end settles on an instruction set once, so each of the narrower ones needs a process.
func TestSmallCasesOnNarrowerInstructionSets(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("there is only one")
	}
	widest := testkit.Device(t, engine.Float32).Name()
	for _, set := range []struct{ limit, name, needs string }{
		{"SSE41", "baseline", "avx"},
		{"AVX2", "avx2", "avx512"},
		{"AVX512_CORE", "avx512", "vnni"},
		{"AVX512_CORE_VNNI", "avx512 vnni", "bf16"},
	} {
		if !strings.Contains(widest, set.needs) {
			continue
		}
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSmallCases$", "-test.v")
		child.Env = append(os.Environ(), "ONEDNN_MAX_CPU_ISA="+set.limit)
		output, err := child.CombinedOutput()
		assert.NoError(t, err, "%s", output)
		assert.Contains(t, string(output), "cpu ("+set.name+")")
	}
}

func TestEveryOpHasSmallAndTimedCases(t *testing.T) {
	for _, size := range []optable.Size{optable.Small, optable.Timed} {
		var ops []string
		for _, c := range optable.Cases(size) {
			ops = append(ops, c.Op)
		}
		assert.Subset(t, ops, engine.Ops(), size)
	}
}

func TestBadShapesAreRefused(t *testing.T) {
	device := testkit.Device(t, engine.Float32)
	for c, message := range map[optable.Case]string{
		{Op: "blur"}:                                    `unknown op "blur"`,
		{Op: "iou", Shape: "100x100"}:                   "this op's words are rows, cols, broken, view, full",
		{Op: "iou", Shape: "rows=0"}:                    "rows must be from 1 to",
		{Op: "iou", Shape: "rows=1.5"}:                  "rows must be from 1 to",
		{Op: "iou", Shape: "rows=1e6,cols=1e6"}:         "the limit is",
		{Op: "nms", Shape: "groups=1e6,boxes=1e5"}:      "the limit is",
		{Op: "linear", Shape: "inputs=1e6,outputs=1e6"}: "the limit is",
		{Op: "nms", Shape: "threshold=nan"}:             "threshold must be from 0 to 1",
		{Op: "nms", Shape: "ties=maybe"}:                "ties stands alone",
		{Op: "attention", Shape: "size=129"}:            "size must be from 1 to 128",
		{Op: "resize", Shape: "filter=nearest"}:         "one of bilinear, bicubic, lanczos",
	} {
		assert.ErrorContains(t, optable.Check(device, []optable.Case{c}), message)
	}
}
