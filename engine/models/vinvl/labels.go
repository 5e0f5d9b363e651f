package vinvl

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// labelMap names classes and attributes by their numbers. Number 0 stands for none.
type labelMap struct{ classes, attributes []string }

func parseLabelMap(data []byte, classes, attributes int) (m labelMap, err error) {
	var file struct {
		Classes    map[string]json.Number `json:"label_to_idx"`
		Attributes map[string]json.Number `json:"attribute_to_idx"`
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &file); err != nil {
		return m, fmt.Errorf("it is not JSON in UTF-8: %w", err)
	}
	if m.classes, err = inOrder("label_to_idx", file.Classes, classes); err != nil {
		return m, err
	}
	m.attributes, err = inOrder("attribute_to_idx", file.Attributes, attributes)
	return m, err
}

func inOrder(field string, numbers map[string]json.Number, count int) ([]string, error) {
	names := make([]string, count)
	for name, number := range numbers {
		i, err := number.Int64()
		if err != nil || i < 0 || i >= int64(count) {
			return nil, fmt.Errorf("its %s gives %.40q the number %.20s, but the network's are 1 to %d", field, name, number, count-1)
		}
		names[i] = max(names[i], name) // so that the choice between two names does not vary
	}
	for i := 1; i < count; i++ {
		if names[i] == "" {
			return nil, fmt.Errorf("its %s has no name for number %d of the network's %d", field, i, count-1)
		}
	}
	return names, nil
}
