package regioncap

import "regioncap/engine/photo"

// Decode returns the upright photo that an Engine would see. A large JPEG may come reduced, to no less than resolution
// a side.
func (source Image) Decode(resolution int) (*photo.Photo, error) {
	_, decode, err := source.open(resolution)
	if err != nil {
		return nil, err
	}
	return decode()
}
