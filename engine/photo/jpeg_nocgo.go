//go:build !cgo

package photo

import "errors"

// readJPEG lets pure Go programs, such as those that use only trope, import this
// package. Package image/jpeg does not stand in, since its pixels differ from Pillow's.
func readJPEG([]byte) (header, error) {
	return header{}, errors.New("decoding it needs libjpeg-turbo, and this program was built without cgo")
}
