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
	chromaWeight = 3    // light and shade change a surface's lightness far more than its hue
	nameSoftness = 0.05 // the distance in weighted Oklab over which one name gives way to the next
)

//go:embed palette.yaml
var paletteYAML []byte

// namedColor is an entry of palette.yaml.
type namedColor struct {
	name    string
	samples []oklab
}

var palette = sync.OnceValue(func() (colors []namedColor) {
	var samples map[string][]uint32
	if err := yaml.Unmarshal(paletteYAML, &samples); err != nil {
		panic(fmt.Errorf("the embedded palette.yaml: %w", err))
	}
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		color := namedColor{name: name}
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
