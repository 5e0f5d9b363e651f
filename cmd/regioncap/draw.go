package main

import (
	"regioncap"
	"regioncap/internal/draw"
)

// drawFlag draws on photos, or does nothing if it was not given.
type drawFlag struct {
	Draw   string `group:"Output" placeholder:"DIR" help:"Also write each photo here, with its result drawn on it. Nothing is replaced."`
	folder *draw.Folder
}

func (f *drawFlag) openFolder() (err error) {
	if f.Draw != "" {
		f.folder, err = draw.NewFolder(f.Draw)
	}
	return err
}

func (f *drawFlag) draw(name string, image regioncap.Image, picture draw.Picture) (drawing, error) {
	if f.folder == nil {
		return drawing{}, nil
	}
	path, err := f.folder.Draw(name, image.Decode, picture)
	return drawing{path}, err
}
