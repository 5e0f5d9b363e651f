//go:build cgo

package photo

import "regioncap/cgo/jpeg"

func readJPEG(data []byte) (header, error) {
	file, err := jpeg.Open(data)
	if err != nil {
		return header{}, err
	}
	decode := func(atLeast int) (*Photo, error) {
		pix, size, err := file.Decode(atLeast)
		if err != nil {
			return nil, err
		}
		return &Photo{Pix: pix, Width: size.X, Height: size.Y, Original: file.Size}, nil
	}
	return header{file.Size, readOrientation(file.EXIF), decode}, nil
}
