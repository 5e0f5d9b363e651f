package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"regioncap"
)

// oscarFiles are the features and the labels that Oscar's scripts read, with the same keys in the same order.
type oscarFiles struct {
	mu     sync.Mutex
	tables [2]table
}

// table is rows of a key, a tab and JSON, and an index of where each starts.
type table struct {
	rows, index *os.File
	size        int
}

func oscarNames(prefix string) []string {
	return []string{prefix + ".feature.tsv", prefix + ".feature.lineidx", prefix + ".label.tsv", prefix + ".label.lineidx"}
}

// checkOscarFiles refuses to replace any of the files.
func checkOscarFiles(prefix string) error {
	for _, name := range oscarNames(prefix) {
		if info, err := os.Stat(name); err == nil && info.Size() > 0 {
			return fmt.Errorf("%s exists: choose another name, or pass --overwrite to replace it", name)
		}
	}
	return nil
}

func (f *oscarFiles) create(prefix string) (err error) {
	files := []**os.File{&f.tables[0].rows, &f.tables[0].index, &f.tables[1].rows, &f.tables[1].index}
	for i, name := range oscarNames(prefix) {
		if *files[i], err = os.Create(name); err != nil {
			return err
		}
	}
	return nil
}

func (f *oscarFiles) add(key string, regions []regioncap.Region) error {
	if strings.ContainsAny(key, "\t\r\n") {
		return errors.New("a name with a tab or a line break cannot be a key in a TSV")
	}
	var features []byte // which JSON writes in base64
	labels := []map[string]any{}
	for _, r := range regions {
		features, _ = binary.Append(features, binary.LittleEndian, r.Features) // fails only for other types
		labels = append(labels, map[string]any{"class": r.Label, "rect": r.Box, "conf": r.Score})
	}
	var rows [2][]byte
	for i, value := range []any{map[string]any{"num_boxes": len(regions), "features": append([]byte{}, features...)}, labels} {
		data, err := json.Marshal(value)
		if err != nil {
			return err
		}
		rows[i] = fmt.Appendf(nil, "%s\t%s\n", key, data)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return errors.Join(f.tables[0].add(rows[0]), f.tables[1].add(rows[1]))
}

func (t *table) add(row []byte) error {
	start := t.size
	written, err := t.rows.Write(row)
	if t.size += written; err == nil {
		_, err = fmt.Fprintln(t.index, start)
	}
	return err
}

func (f *oscarFiles) close() (err error) {
	for _, file := range []*os.File{f.tables[0].rows, f.tables[0].index, f.tables[1].rows, f.tables[1].index} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	return err
}
