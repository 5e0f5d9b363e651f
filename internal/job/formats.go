package job

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"regioncap/internal/dataset"
)

// Format is the form of an output file.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	Text      Format = "text"
	COCO      Format = "coco"
	Metadata  Format = "metadata"
	Kohya     Format = "kohya"
	CSV       Format = "csv"
	Parquet   Format = "parquet"
)

// writer makes an output from a journal's results.
type writer struct {
	add func(Result) error
	end func() error // may be nil
}

var formats = map[Format]struct {
	extension string
	// captionsOnly formats have no place for other commands' results, and namesFiles ones none for photos in shards.
	captionsOnly, namesFiles bool
	start                    func(to io.Writer, dir string) writer
}{
	JSONLines: {extension: ".jsonl"},
	Text:      {".txt", false, false, startText},
	COCO:      {".json", false, false, startCOCO},
	Metadata:  {"", true, true, startMetadata},
	Kohya:     {"", true, true, startKohya},
	CSV:       {".csv", true, false, startCSV},
	Parquet:   {".parquet", true, false, startParquet},
}

// Of returns the format of an output: f if it is set, and else the one that the name implies.
func (f Format) Of(output string) (Format, error) {
	if f != "" {
		f = Format(strings.ToLower(string(f)))
		if _, known := formats[f]; !known {
			return "", fmt.Errorf("unknown format %q: use one of %v", f, slices.Sorted(maps.Keys(formats)))
		}
		return f, nil
	}
	if strings.EqualFold(filepath.Base(output), "metadata.jsonl") {
		return Metadata, nil
	}
	for f, format := range formats {
		if format.extension != "" && strings.EqualFold(filepath.Ext(output), format.extension) {
			return f, nil
		}
	}
	return "", fmt.Errorf("--output %s: the name must end in .jsonl, .json, .csv, .parquet or .txt", output)
}

// CaptionsOnly reports whether the format holds nothing but captions.
func (f Format) CaptionsOnly() bool { return formats[f].captionsOnly }

func (j *Job) render(to io.Writer) error {
	dir, err := filepath.Abs(filepath.Dir(j.options.Output))
	if err != nil {
		return err
	}
	w := formats[j.options.Format].start(to, dir)
	_, err = j.journal.each(func(_ heading, line []byte) error {
		var r Result
		if err := json.Unmarshal(line, &r); err != nil {
			return err
		}
		return w.add(r)
	})
	if err != nil || w.end == nil {
		return err
	}
	return w.end()
}

func pathFrom(dir string, item dataset.Item) (string, error) {
	if item.Member != nil {
		return "", errors.New("this format names photos' files, and this photo is inside a shard")
	}
	from, err := filepath.Abs(dir)
	to, otherErr := filepath.Abs(item.Path)
	if err := errors.Join(err, otherErr); err != nil {
		return "", err
	}
	return filepath.Rel(from, to)
}

// row is a caption's record, or a failure's, as the tabular formats hold it.
type row struct {
	FileName     string  `json:"file_name" parquet:"file_name"`
	Key          string  `json:"key,omitempty" parquet:"key,optional"`
	Caption      string  `json:"caption" parquet:"caption,optional"`
	BaseCaption  string  `json:"base_caption" parquet:"base_caption,optional"`
	Score        float64 `json:"score" parquet:"score,optional"`
	FinishReason string  `json:"finish_reason" parquet:"finish_reason,optional"`
	Error        string  `json:"error,omitempty" parquet:"error,optional"`
}

type rowWithParts struct {
	row
	Parts []struct {
		Object     string    `json:"object" parquet:"object"`
		Label      string    `json:"label" parquet:"label"`
		Attributes []string  `json:"attributes" parquet:"attributes,list"`
		Box        []float32 `json:"box" parquet:"box,list"`
		Score      float32   `json:"score" parquet:"score"`
	} `json:"parts" parquet:"parts,list"`
}

// decoded is a writer's add for rows of type R.
func decoded[R any](add func(Result, R) error) func(Result) error {
	return func(r Result) error {
		var row R
		if err := json.Unmarshal(r.Record, &row); err != nil {
			return err
		}
		return add(r, row)
	}
}

// successes leaves failed photos out, for formats whose readers would choke on them.
func successes(add func(Result) error) func(Result) error {
	return func(r Result) error {
		if r.Error != "" {
			return nil
		}
		return add(r)
	}
}

func startText(to io.Writer, _ string) writer {
	return writer{add: func(r Result) error {
		_, err := io.WriteString(to, r.Text)
		return err
	}}
}

// cocoName is a file that is named after its id, as in 000000000139.jpg and COCO_val2014_000000000139.jpg.
var cocoName = regexp.MustCompile(`^(?:COCO_[a-z]+\d+_)?0*(\d{1,15})$`)

func startCOCO(to io.Writer, _ string) writer {
	lead, taken := "[", dataset.Names{}
	return writer{
		add: successes(func(r Result) error {
			stem := strings.TrimSuffix(r.FileName, path.Ext(r.FileName))
			var id any = r.FileName // if the better ids are taken
			if match := cocoName.FindStringSubmatch(path.Base(stem)); match != nil && taken.Add(match[1]) {
				id = json.Number(match[1])
			} else if match == nil && taken.Add(stem) {
				id = stem
			}
			encoded, err := json.Marshal(id)
			if err == nil {
				_, err = fmt.Fprintf(to, "%s\n{\"image_id\":%s,%s", lead, encoded, bytes.TrimPrefix(r.Record, []byte("{")))
			}
			lead = ","
			return err
		}),
		end: func() error {
			_, err := io.WriteString(to, strings.TrimPrefix(lead, ",")+"\n]\n")
			return err
		},
	}
}

// startMetadata leaves parts out, because the readers of image folders guess each column's type from its first rows.
func startMetadata(to io.Writer, _ string) writer {
	encoder := newEncoder(to)
	return writer{add: successes(decoded(func(r Result, row row) error {
		if filepath.IsLocal(r.Path) { // or else the file is to be moved into the photos' folder
			row.FileName = r.Path
		}
		return encoder.Encode(row)
	}))}
}

func startKohya(to io.Writer, dir string) writer {
	encoder := newEncoder(to)
	return writer{add: successes(decoded(func(r Result, row row) error {
		return encoder.Encode(struct {
			ImagePath string `json:"image_path"`
			Caption   string `json:"caption"`
		}{filepath.Join(dir, r.Path), row.Caption})
	}))}
}

func startCSV(to io.Writer, _ string) writer {
	table := csv.NewWriter(to)
	_ = table.Write([]string{"file_name", "caption", "base_caption", "score", "finish_reason", "key", "error"}) // see end
	return writer{
		add: decoded(func(_ Result, r row) error {
			cells := []string{r.FileName, r.Caption, r.BaseCaption, "", r.FinishReason, r.Key, r.Error}
			if r.Error == "" {
				cells[3] = strconv.FormatFloat(r.Score, 'f', 4, 64)
			}
			for i, cell := range cells {
				if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r\n") == 0 { // a spreadsheet would run it
					cells[i] = "'" + cell
				}
			}
			return table.Write(cells)
		}),
		end: func() error {
			table.Flush()
			return table.Error()
		},
	}
}

func startParquet(to io.Writer, _ string) writer {
	table := parquet.NewGenericWriter[rowWithParts](to, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<16))
	return writer{
		add: decoded(func(_ Result, r rowWithParts) error {
			_, err := table.Write([]rowWithParts{r})
			return err
		}),
		end: table.Close,
	}
}
