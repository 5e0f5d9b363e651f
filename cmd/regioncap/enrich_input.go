package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"regioncap/internal/dataset"
	"regioncap/internal/rows"
)

// captionSource is the flags that say where base captions and their photos are.
type captionSource struct {
	Captions    string `arg:"" help:"COCO results or annotations, JSON Lines, or with --sidecar a folder of photos."`
	Sidecar     string `group:"Input" placeholder:"EXT" help:"Read each photo's caption from the file beside it with this extension, such as txt."`
	Images      string `group:"Input" placeholder:"DIR" help:"Find the parts in these photos."`
	Annotations string `group:"Input" placeholder:"FILE" help:"COCO annotations whose list of images gives each image_id its file_name."`
}

// baseCaption is a caption to enrich.
type baseCaption struct {
	rows.Caption
	known rows.Key     // its own key, completed by --annotations
	photo dataset.Item // its Err is set if this caption has failed already
}

func (s captionSource) read(needsPhotos bool) ([]baseCaption, error) {
	info, err := os.Stat(s.Captions)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir() != (s.Sidecar != ""):
		return nil, fmt.Errorf("%s: give a file of captions, or a folder together with --sidecar EXT", s.Captions)
	}
	read := s.readRows
	if info.IsDir() {
		read = s.readSidecars
	}
	captions, err := read()
	if err != nil {
		return nil, err
	}
	images := &rows.Images{}
	if s.Annotations != "" {
		if images, err = rows.ReadImages(s.Annotations); err != nil {
			return nil, err
		}
	}
	for i := range captions {
		captions[i].known = images.Complete(captions[i].Key)
	}
	if needsPhotos && s.Images != "" {
		err = s.findPhotos(captions)
	}
	return captions, err
}

func (s captionSource) readRows() ([]baseCaption, error) {
	read, err := rows.ReadCaptions(s.Captions)
	captions := make([]baseCaption, len(read))
	for i, row := range read {
		captions[i] = baseCaption{Caption: row.Value, photo: dataset.Item{Name: row.Value.String()}}
		if row.Value.Error != "" {
			captions[i].photo.Err = fmt.Errorf("it has no caption, but the error %q", row.Value.Error)
		}
	}
	return captions, err
}

func (s captionSource) readSidecars() ([]baseCaption, error) {
	extension := "." + strings.TrimPrefix(s.Sidecar, ".")
	var captions []baseCaption
	found := false
	for _, photo := range dataset.List([]string{s.Captions}) {
		text, err := rows.ReadSidecar(strings.TrimSuffix(photo.Path, filepath.Ext(photo.Path)) + extension)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("it has no %s file beside it", extension)
		} else {
			found = true
		}
		photo.Err = errors.Join(photo.Err, err)
		captions = append(captions, baseCaption{Caption: rows.Caption{Key: rows.Key{FileName: photo.Name}, Text: text}, photo: photo})
	}
	if !found {
		return nil, fmt.Errorf("%s has no photo with a %s file beside it", s.Captions, extension)
	}
	return captions, nil
}

// findPhotos gives each caption its photo under --images, or an error.
func (s captionSource) findPhotos(captions []baseCaption) error {
	if _, err := os.ReadDir(s.Images); err != nil {
		return err
	}
	var photos rows.Index[dataset.Item]
	for _, photo := range dataset.List([]string{s.Images}) {
		photos.Add(rows.Key{FileName: photo.Name}, photo)
	}
	for i := range captions {
		switch photo, ok := photos.Find(captions[i].known); {
		case captions[i].photo.Err != nil:
		case ok:
			captions[i].photo = photo
		default:
			captions[i].photo.Err = fmt.Errorf("no one photo in %s has this name", s.Images)
		}
	}
	if first := captions[0]; !slices.ContainsFunc(captions, func(c baseCaption) bool { return c.photo.Path != "" }) {
		hint := ""
		if first.known.FileName == "" {
			hint = ": pass --annotations FILE, to give each image_id its file_name"
		}
		return fmt.Errorf("no caption's photo is in %s (the first is %s)%s", s.Images, first.known, hint)
	}
	return nil
}
