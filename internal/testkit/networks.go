package testkit

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/internal/seeded"
)

// Tolerance is how closely a network in float32 must match its reference.
const Tolerance = 1e-3

// Network is a file of testdata/networks: a seeded model or the name of a real one, and a reference's answers.
type Network struct {
	seeded.Model
	Name  string `json:"model"`
	Cases []Case
}

// Case is one input, and those of the answers that its network gives.
type Case struct {
	FileName string `json:"file_name"`
	Text     string
	Tokens   []int32
	Labels   []string

	Stages    map[string]Stage
	Regions   []Region
	Relations []struct {
		Subject, Object Region
		Predicate       string
		Score           float32
	}
	Searches []struct {
		Beams  int
		Tokens []int32
		Score  float32
	}
}

// Region is an expected one.
type Region struct {
	Label      string
	Score      float32
	Box        box.Box
	Attributes []string
}

// Stage has every Step-th of Size values.
type Stage struct {
	Size, Step int
	Values     []float32
}

// ReadNetwork reads a fixture by its name.
func ReadNetwork(tb testing.TB, name string) Network {
	tb.Helper()
	return ReadJSON[Network](tb, Path("testdata", "networks", name+".json"))
}

// Folder returns where the model is. A real one is a large download, so its test runs only with REGIONCAP_TRUNKS=1.
func (n Network) Folder(tb testing.TB, files ...string) string {
	tb.Helper()
	if n.Name != "" {
		if os.Getenv("REGIONCAP_TRUNKS") == "" {
			tb.Skip("set REGIONCAP_TRUNKS=1 to download " + n.Name)
		}
		return Model(tb, n.Name, files)
	}
	dir := tb.TempDir()
	require.NoError(tb, n.Write(dir))
	return dir
}

// Open returns the model's tensors on a device, and its folder.
func (n Network) Open(tb testing.TB, device *engine.Device, files ...string) (engine.Scope, string) {
	tb.Helper()
	dir := n.Folder(tb, files...)
	checkpoint, err := device.OpenCheckpoint(dir)
	require.NoError(tb, err)
	return checkpoint.Scope(), dir
}

// Run records a plan whose outputs are the named stages, and compares each with the case's.
func (c Case) Run(tb testing.TB, device *engine.Device, record func(*engine.Plan), data engine.Data, stages ...string) {
	tb.Helper()
	for _, name := range stages {
		data[name] = make([]float32, c.Stages[name].Size)
	}
	require.NoError(tb, device.Run(engine.Job{Record: record}, data))
	for _, name := range stages {
		c.Compare(tb, name, data[name].([]float32))
	}
}

// Compare checks a stage within the Tolerance, which for values over 1 is a share of them.
func (c Case) Compare(tb testing.TB, name string, got []float32) {
	tb.Helper()
	stage, worst := c.Stages[name], 0.0
	require.NotEmpty(tb, stage.Values, name)
	require.Equal(tb, stage.Size, len(got), name)
	for i, want := range stage.Values {
		worst = max(worst, math.Abs(float64(got[i*stage.Step]-want))/max(math.Abs(float64(want)), 1))
	}
	tb.Logf("%s %s: off by %.1e", c.FileName, name, worst)
	assert.True(tb, worst <= Tolerance, "%s %s is off by %v", c.FileName, name, worst)
}

// RequireVariety fails if a stage is about the same for two inputs, since a match would then show little.
func (n Network) RequireVariety(tb testing.TB, stage string) {
	tb.Helper()
	first, last := n.Cases[0].Stages[stage].Values, n.Cases[len(n.Cases)-1].Stages[stage].Values
	size := min(len(first), len(last))
	require.False(tb, slices.EqualFunc(first[:size], last[:size], func(a, b float32) bool {
		return math.Abs(float64(a-b)) < 50*Tolerance
	}), "%s does not depend on the input", stage)
}

// Compare checks a region, whose box may be off by a tenth of a pixel.
func (r Region) Compare(tb testing.TB, label string, score float32, b box.Box) {
	tb.Helper()
	assert.Equal(tb, r.Label, label)
	assert.InDelta(tb, r.Score, score, Tolerance)
	assert.InDeltaSlice(tb, []float32{r.Box.X1, r.Box.Y1, r.Box.X2, r.Box.Y2}, []float32{b.X1, b.Y1, b.X2, b.Y2}, 0.1)
}
