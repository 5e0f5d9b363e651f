package photo

import (
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFromImageFollowsTheBoundsOfASubImage(t *testing.T) {
	paletted := image.NewPaletted(image.Rect(0, 0, 9, 7), palette.Plan9)
	for i := range paletted.Pix {
		paletted.Pix[i] = uint8(i)
	}
	part := image.Rect(2, 3, 7, 5)
	for _, img := range []image.Image{ramps(9, 7).SubImage(part), paletted.SubImage(part)} {
		want := &Photo{Width: 5, Height: 2, Original: part.Size()}
		for i := range 10 {
			c := color.RGBAModel.Convert(img.At(2+i%5, 3+i/5)).(color.RGBA)
			want.Pix = append(want.Pix, c.R, c.G, c.B)
		}
		got, err := FromImage(img)
		require.NoError(t, err)
		assert.Equal(t, want, got, "%T", img)
	}
}

func TestFromImageRefusesNothingAndEverything(t *testing.T) {
	for img, want := range map[image.Image]error{nil: ErrInvalid, &image.RGBA{}: ErrInvalid, image.Black: ErrTooLarge} {
		_, err := FromImage(img)
		assert.ErrorIs(t, err, want)
	}
}

func BenchmarkFromImage(b *testing.B) {
	bounds := image.Rect(0, 0, 1000, 1000)
	for _, img := range []image.Image{
		ramps(1000, 1000), image.NewNRGBA(bounds), image.NewGray(bounds), image.NewRGBA64(bounds),
		image.NewPaletted(bounds, palette.Plan9), image.NewYCbCr(bounds, image.YCbCrSubsampleRatio420),
	} {
		b.Run(fmt.Sprintf("%T", img), func(b *testing.B) {
			for b.Loop() {
				_, err := FromImage(img)
				require.NoError(b, err)
			}
		})
	}
}
