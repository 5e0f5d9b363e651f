package parts

import (
	_ "embed"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/lucasb-eyer/go-colorful"
	"go.yaml.in/yaml/v3"
)

const (
	// minCertainty is the probability under which a colour, and so its part, goes unsaid.
	minCertainty = 0.5

	chromaWeight   = 3    // light and shade change a surface's lightness far more than its hue
	nameSoftness   = 0.05 // the distance in weighted Oklab over which one name gives way to the next
	detectorWeight = 1.5  // of the detector's logits, against the logarithm of the pixels' shares
	shareFloor     = 0.02 // lets the detector name a colour that few pixels show
)

//go:embed colors.yaml
var colorsYAML []byte

// namedColor is an entry of colors.yaml.
type namedColor struct {
	name    string
	label   string // what the detector is asked; a bare "orange" would find fruit
	samples []oklab
}

var palette = sync.OnceValue(func() (colors []namedColor) {
	var samples map[string][]uint32
	if err := yaml.Unmarshal(colorsYAML, &samples); err != nil {
		panic(fmt.Errorf("the embedded colors.yaml: %w", err))
	}
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		color := namedColor{name: name, label: name + " color"}
		for _, hex := range samples[name] {
			color.samples = append(color.samples, rgb{uint8(hex >> 16), uint8(hex >> 8), uint8(hex)}.oklab())
		}
		colors = append(colors, color)
	}
	return colors
})

type rgb [3]uint8

// oklab is a colour in a space where distance follows perception.
type oklab struct{ l, a, b float64 }

var linearLevels = func() (levels [256]float64) {
	for i := range levels {
		levels[i], _, _ = colorful.Color{R: float64(i) / 255}.LinearRgb()
	}
	return levels
}()

func (c rgb) oklab() oklab {
	l, a, b := colorful.XyzToOkLab(colorful.LinearRgbToXyz(linearLevels[c[0]], linearLevels[c[1]], linearLevels[c[2]]))
	return oklab{l, a, b}
}

func (c oklab) chroma() float64 { return math.Hypot(c.a, c.b) }

// squaredDistance measures to the nearest of a colour's samples.
func (c oklab) squaredDistance(color namedColor) float64 {
	nearest := math.Inf(1)
	for _, sample := range color.samples {
		l, a, b := c.l-sample.l, c.a-sample.a, c.b-sample.b
		if distance := l*l + chromaWeight*chromaWeight*(a*a+b*b); distance < nearest {
			nearest = distance
		}
	}
	return nearest
}

// memberships fills shares with how well each of the palette's names fits, summing to 1.
func (c oklab) memberships(shares []float64) {
	for i, color := range palette() {
		shares[i] = -c.squaredDistance(color) / (2 * nameSoftness * nameSoftness)
	}
	softmax(shares)
}

// nameColor weighs the pixels' shares of each colour with the detector's opinion of the region. They
// fail differently: pixels mistake shade for colour, and the detector a neighbour's colour for the part's.
func nameColor(shares []float64, detected detections, region int) (name string, certainty float32) {
	odds := make([]float64, len(shares))
	for i, color := range palette() {
		odds[i] = math.Log(shares[i]+shareFloor) + detectorWeight*float64(detected.logits[color.label][region])
	}
	softmax(odds)
	best := slices.Index(odds, slices.Max(odds))
	if best < 0 { // a logit was not a number
		return "", 0
	}
	return palette()[best].name, float32(odds[best])
}

func softmax(values []float64) {
	largest := slices.Max(values)
	for i, value := range values {
		values[i] = math.Exp(value - largest)
	}
	normalize(values)
}

// normalize scales values to sum to 1, unless all are 0.
func normalize(values []float64) {
	var sum float64
	for _, value := range values {
		sum += value
	}
	if sum == 0 {
		return
	}
	for i := range values {
		values[i] /= sum
	}
}
