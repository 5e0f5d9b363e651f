package photo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math"
	"slices"

	"golang.org/x/image/riff"
	"golang.org/x/image/webp"
)

func readWebP(data []byte) (header, error) {
	decode := decodeStillWebP
	if frame := webpChunk(data, "ANMF"); frame != nil {
		decode = func(r io.Reader) (image.Image, error) { return decodeWebPFrame(r, frame) }
	}
	return readWith(webp.DecodeConfig, decode, data, webpChunk(data, "EXIF"))
}

// decodeStillWebP mends the colours of package webp, which returns lossy files
// in video's narrow range although [image.YCbCr] means the full one.
func decodeStillWebP(r io.Reader) (image.Image, error) {
	img, err := webp.Decode(r)
	switch img := img.(type) {
	case *image.YCbCr:
		widenRange(img)
	case *image.NYCbCrA:
		widenRange(&img.YCbCr)
	}
	return img, err
}

func widenRange(img *image.YCbCr) {
	stretch := func(plane []uint8, span, from, to float64) {
		var levels [256]uint8
		for i := range levels {
			levels[i] = uint8(min(max(math.Round((float64(i)-from)*255/span+to), 0), 255))
		}
		for i, level := range plane {
			plane[i] = levels[level]
		}
	}
	stretch(img.Y, 219, 16, 0)
	stretch(img.Cb, 224, 128, 128)
	stretch(img.Cr, 224, 128, 128)
}

// decodeWebPFrame decodes one ANMF chunk of an animation, to bounds that give
// its place on the canvas. Package webp reads only stills, so the frame is
// wrapped as one; that also spares decoding all the others.
func decodeWebPFrame(animation io.Reader, frame []byte) (image.Image, error) {
	const frameHeader = 16 // Half of x and y, width and height less one, duration, flags.
	canvas, err := webp.DecodeConfig(animation)
	if err != nil {
		return nil, err
	}
	if len(frame) < frameHeader {
		return nil, io.ErrUnexpectedEOF
	}
	field := func(i int) int { return int(binary.LittleEndian.Uint32(frame[3*i:]) & 0xffffff) }
	place := image.Rect(0, 0, field(2)+1, field(3)+1).Add(image.Pt(2*field(0), 2*field(1)))
	if !place.In(image.Rect(0, 0, canvas.Width, canvas.Height)) {
		return nil, errors.New("the first frame lies outside the canvas")
	}

	size, chunks := frame[6:12], frame[frameHeader:]
	flags := []byte{0, 0, 0, 0}
	if bytes.HasPrefix(chunks, []byte("ALPH")) {
		flags[0] = 0x10
	}
	still := riffChunk("RIFF", []byte("WEBP"), riffChunk("VP8X", flags, size), chunks)
	img, err := decodeStillWebP(bytes.NewReader(still))
	switch img := img.(type) {
	case *image.YCbCr:
		img.Rect = place
	case *image.NYCbCrA:
		img.Rect = place
	case *image.NRGBA:
		img.Rect = place
	}
	return img, err
}

func riffChunk(kind string, body ...[]byte) []byte {
	joined := slices.Concat(body...)
	return append(binary.LittleEndian.AppendUint32([]byte(kind), uint32(len(joined))), joined...)
}

// webpChunk returns the body of the first chunk of the given kind, or nil.
// Damage is left for the decoder to report.
func webpChunk(data []byte, kind string) []byte {
	_, chunks, err := riff.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	for {
		id, _, body, err := chunks.Next()
		if err != nil {
			return nil
		}
		if string(id[:]) == kind {
			content, _ := io.ReadAll(body)
			return content
		}
	}
}
