package synthetic

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"

	"regioncap/docs"
)

// MaxMegapixels is the limit on JPEG's size.
const MaxMegapixels = 100

// JPEG returns a real photo at the given size, in 4:3. It gets a sensor's grain, without which an enlarged photo would
// decode much faster than one from a camera.
func JPEG(megapixels float64) ([]byte, error) {
	const grain, quality = 4, 90
	if !(megapixels >= 0.001 && megapixels <= MaxMegapixels) {
		return nil, fmt.Errorf("megapixels must be from 0.001 to %d, not %v", MaxMegapixels, megapixels)
	}
	source, err := jpeg.Decode(bytes.NewReader(docs.Demo))
	if err != nil {
		return nil, err
	}
	height := int(math.Round(math.Sqrt(megapixels * 1e6 * 3 / 4)))
	resized := image.NewRGBA(image.Rect(0, 0, height*4/3, height))
	draw.ApproxBiLinear.Scale(resized, resized.Rect, source, source.Bounds(), draw.Src, nil)
	random := rand.New(rand.NewPCG(1, 0))
	for i := 0; i < len(resized.Pix); i += 4 {
		shift := int(grain * random.NormFloat64())
		for channel, level := range resized.Pix[i : i+3] {
			resized.Pix[i+channel] = uint8(min(max(int(level)+shift, 0), 255))
		}
	}
	var file bytes.Buffer
	err = jpeg.Encode(&file, resized, &jpeg.Options{Quality: quality})
	return file.Bytes(), err
}
