package photo

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/gif"
	"image/png"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// header is what is known of a file before its pixels are decoded.
type header struct {
	size        image.Point // As stored, before the orientation is applied.
	orientation orientation
	decode      func(atLeast int) (*Photo, error)
}

type format struct {
	name       string
	extensions []string
	signatures []string // How its files start; "?" stands for any byte.
	// readHeader is nil for a format that is known only so that its files fail by name.
	readHeader func(data []byte) (header, error)
}

const pngSignature = "\x89PNG\r\n\x1a\n"

var formats = []format{
	{"JPEG", []string{".jpg", ".jpeg", ".jpe", ".jfif"}, []string{"\xff\xd8\xff"}, readJPEG},
	{"PNG", []string{".png", ".apng"}, []string{pngSignature}, readPNG},
	{"WebP", []string{".webp"}, []string{"RIFF????WEBP"}, readWebP},
	{"TIFF", []string{".tif", ".tiff"}, []string{"II*\x00", "MM\x00*"}, readTIFF},
	{"BMP", []string{".bmp"}, []string{"BM????\x00\x00\x00\x00"}, readBMP},
	{"GIF", []string{".gif"}, []string{"GIF87a", "GIF89a"}, readGIF},
	{"AVIF", []string{".avif"}, []string{"????ftypavi?", "????ftypm?f1????avif", "????ftypm?f1????????avif"}, nil},
	{"HEIC", []string{".heic", ".heif", ".hif"}, []string{"????ftyphe??", "????ftypm?f1"}, nil},
	{"JPEG XL", []string{".jxl"}, []string{"\xff\x0a", "\x00\x00\x00\x0cJXL "}, nil},
	{"JPEG 2000", []string{".jp2"}, []string{"\xff\x4f\xff\x51", "\x00\x00\x00\x0cjP  "}, nil},
	{"BigTIFF", nil, []string{"II+\x00", "MM\x00+"}, nil},
}

// HasExtension reports whether name ends, in any case, in the extension of a
// photo. That includes AVIF, HEIC and others that [Decode] refuses, so that such
// photos are reported rather than passed over.
func HasExtension(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return slices.ContainsFunc(formats, func(f format) bool { return slices.Contains(f.extensions, extension) })
}

func identify(data []byte) (format, error) {
	if len(data) == 0 {
		return format{}, fmt.Errorf("%w: it is empty", ErrFormat)
	}
	for _, f := range formats {
		if !slices.ContainsFunc(f.signatures, func(s string) bool { return hasSignature(data, s) }) {
			continue
		}
		if f.readHeader == nil {
			return format{}, fmt.Errorf("%w: it is %s; convert it first", ErrFormat, f.name)
		}
		return f, nil
	}
	mediaType, _, _ := strings.Cut(http.DetectContentType(data), ";")
	return format{}, fmt.Errorf("%w: it looks like %s", ErrFormat, mediaType)
}

func hasSignature(data []byte, signature string) bool {
	if len(data) < len(signature) {
		return false
	}
	for i, want := range []byte(signature) {
		if want != '?' && want != data[i] {
			return false
		}
	}
	return true
}

func readPNG(data []byte) (header, error) {
	return readWith(png.DecodeConfig, png.Decode, data, pngChunk(data, "eXIf"))
}

// A TIFF file is itself laid out as EXIF is.
func readTIFF(data []byte) (header, error) {
	return readWith(tiff.DecodeConfig, tiff.Decode, data, data)
}
func readBMP(data []byte) (header, error) { return readWith(bmp.DecodeConfig, bmp.Decode, data, nil) }
func readGIF(data []byte) (header, error) { return readWith(gif.DecodeConfig, gif.Decode, data, nil) }

// readWith reads a header by way of a pair of functions in the style of package image.
func readWith(
	decodeConfig func(io.Reader) (image.Config, error),
	decodeImage func(io.Reader) (image.Image, error),
	data, exif []byte,
) (header, error) {
	config, err := decodeConfig(bytes.NewReader(data))
	if err != nil {
		return header{}, err
	}
	// The first frame of an animation may cover only part of the canvas.
	canvas := image.Rect(0, 0, config.Width, config.Height)
	decode := func(int) (*Photo, error) {
		img, err := decodeImage(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		return flatten(img, canvas), nil
	}
	return header{canvas.Size(), readOrientation(exif), decode}, nil
}

// pngChunk returns the body of the first chunk of the given kind, or nil.
func pngChunk(data []byte, kind string) []byte {
	const framing = 12 // The length and kind before the body, and the checksum after it.
	for rest := data[len(pngSignature):]; len(rest) >= framing; {
		length := int64(binary.BigEndian.Uint32(rest))
		if length > int64(len(rest)-framing) {
			break
		}
		if string(rest[4:8]) == kind {
			return rest[8:][:length]
		}
		rest = rest[framing+length:]
	}
	return nil
}
