package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gofrs/flock"
)

// record is one result. As JSON it is its fields, and as text its lines, each after its subject.
type record interface {
	subject() string
	lines() []string
}

type named struct {
	FileName string `json:"file_name"`
	Key      string `json:"key,omitempty"` // of a photo in a shard
}

func (n named) subject() string { return n.FileName }

type failureRecord struct {
	named
	Error string `json:"error"`
}

// lines is empty, since text output holds only results.
func (failureRecord) lines() []string { return nil }

type output struct {
	to   io.Writer
	json bool
}

// write sends a record in one piece, so that an interrupted job leaves whole lines.
func (o output) write(r record) error {
	if o.json {
		encoded, err := asJSON(r)
		if err == nil {
			_, err = o.to.Write(append(encoded, '\n'))
		}
		return err
	}
	_, err := io.WriteString(o.to, asText(r))
	return err
}

func asJSON(r record) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r)
	return bytes.TrimSpace(line.Bytes()), err
}

func asText(r record) string {
	var text strings.Builder
	for _, line := range r.lines() {
		fmt.Fprintf(&text, "%s  %s\n", printable(r.subject()), printable(strings.Join(strings.Fields(line), " ")))
	}
	return text.String()
}

// printable spells out control characters, so that a file's name or a caption cannot command a terminal or forge a line.
func printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

type outputFlags struct {
	JSON      bool   `group:"Output" help:"Write JSON Lines to standard output, with scores and boxes."`
	Output    string `group:"Output" short:"o" placeholder:"FILE" help:"Write to a file: .jsonl for the --json records, .json (COCO results) or .txt. The command caption also writes .csv, .parquet and metadata.jsonl."`
	Overwrite bool   `group:"Output" help:"Replace the --output file if it exists, and do not resume."`
}

func (f outputFlags) extension() string { return strings.ToLower(filepath.Ext(f.Output)) }

func (f outputFlags) checkOutput() error {
	if f.Output == "" {
		return nil
	}
	if !slices.Contains([]string{".jsonl", ".json", ".txt"}, f.extension()) {
		return fmt.Errorf("--output %s: the name must end in .jsonl, .json or .txt", f.Output)
	}
	return checkWritable(f.Output, f.Overwrite)
}

// checkWritable refuses a file that would be lost, or whose folder is missing.
func checkWritable(path string, overwrite bool) error {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && !overwrite {
		return fmt.Errorf("%s exists: choose another name, or pass --overwrite to replace it", path)
	}
	_, err := os.Stat(filepath.Dir(path))
	return err
}

func (f outputFlags) openOutputs(c console) (outputs []output, closeFile func() error, err error) {
	if f.Output == "" || f.JSON {
		outputs = append(outputs, output{c.results, f.JSON})
	}
	if f.Output == "" {
		return outputs, func() error { return nil }, nil
	}
	// Another run may have taken the file while the models loaded.
	lock := flock.New(f.Output, flock.SetPermissions(0o666))
	if locked, err := lock.TryLock(); !locked {
		return nil, nil, cmp.Or(err, fmt.Errorf("another run is writing to %s", f.Output))
	}
	if err := f.checkOutput(); err != nil {
		return nil, nil, errors.Join(err, lock.Unlock())
	}
	file, err := os.Create(f.Output)
	if err != nil {
		return nil, nil, errors.Join(err, lock.Unlock())
	}
	var to io.WriteCloser = file
	if f.extension() == ".json" {
		to = &jsonArray{file: file}
	}
	closeFile = func() error { return errors.Join(to.Close(), lock.Unlock()) }
	return append(outputs, output{to, f.extension() != ".txt"}), closeFile, nil
}

// jsonArray makes one array of the records written to it.
type jsonArray struct {
	file    io.WriteCloser
	records int
}

func (a *jsonArray) Write(record []byte) (int, error) {
	lead := ","
	if a.records++; a.records == 1 {
		lead = "["
	}
	_, err := a.file.Write(append([]byte(lead), record...))
	return len(record), err
}

func (a *jsonArray) Close() error {
	end := "]\n"
	if a.records == 0 {
		end = "[]\n"
	}
	_, err := io.WriteString(a.file, end)
	return errors.Join(err, a.file.Close())
}
