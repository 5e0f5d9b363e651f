package metrics

import (
	"encoding/json"
	"fmt"
	"os"
)

// cocoCaption is an annotation, or an entry of a results file.
type cocoCaption struct {
	ImageID int64  `json:"image_id"`
	Caption string `json:"caption"`
}

type cocoAnnotations struct {
	Images []struct {
		ID       int64  `json:"id"`
		FileName string `json:"file_name"`
	} `json:"images"`
	Annotations []cocoCaption `json:"annotations"`
}

// ReadReferences reads a file of COCO caption annotations, and returns each photo's captions under its file name.
func ReadReferences(path string) (map[string][]string, error) {
	var file cocoAnnotations
	if err := readJSON(path, &file); err != nil {
		return nil, err
	}
	if len(file.Annotations) == 0 {
		return nil, fmt.Errorf("%s: no annotations", path)
	}
	names := file.fileNames()
	references := make(map[string][]string, len(names))
	for _, annotation := range file.Annotations {
		name := names[annotation.ImageID]
		if name == "" {
			return nil, fmt.Errorf("%s: image %d has a caption but no file name", path, annotation.ImageID)
		}
		references[name] = append(references[name], annotation.Caption)
	}
	return references, nil
}

func (a cocoAnnotations) fileNames() map[int64]string {
	names := make(map[int64]string, len(a.Images))
	for _, image := range a.Images {
		names[image.ID] = image.FileName
	}
	return names
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
