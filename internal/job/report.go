package job

import (
	"bytes"
	_ "embed" // for the page
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/image/draw"

	"regioncap/engine/box"
	"regioncap/engine/photo"
	"regioncap/internal/dataset"
)

// ReportPhotos is the most photos that a report shows.
const ReportPhotos = 500

//go:embed report.html.tmpl
var reportSource string

var reportPage = template.Must(template.New("").Parse(reportSource))

// Report is a gallery of a run's first photos, with their boxes and captions, as one HTML file.
type Report struct {
	path  string
	Cards []card
	Total int
}

type card struct {
	FileName       string `json:"file_name"`
	Caption, Error string
	Parts, Regions []struct {
		Label      string
		Attributes []string
		Box        box.Box
		Score      float32
	}
	Picture template.URL `json:"-"`
	Size    image.Point  `json:"-"`
}

// NewReport refuses to replace any file but an earlier report, unless overwrite is set.
func NewReport(path string, overwrite bool) (*Report, error) {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		head, _ := io.ReadAll(io.LimitReader(file, 200))
		if !overwrite && len(head) > 0 && !bytes.Contains(head, []byte(`<meta name="generator" content="regioncap">`)) {
			return nil, fmt.Errorf("%s exists: choose another name, or pass --overwrite to replace it", path)
		}
	}
	_, err := os.Stat(filepath.Dir(path))
	return &Report{path: path}, err
}

// Add takes the next result.
func (r *Report) Add(item dataset.Item, result Result) error {
	if r.Total++; r.Total > ReportPhotos {
		return nil
	}
	var c card
	if err := json.Unmarshal(result.Record, &c); err != nil {
		return err
	}
	if c.Error == "" {
		if err := c.picture(item); err != nil {
			c.Error = Reason(item.Path, err)
		}
	}
	r.Cards = append(r.Cards, c)
	return nil
}

func (c *card) picture(item dataset.Item) error {
	const side = 360
	data, err := item.Read()
	if err != nil {
		return err
	}
	p, err := photo.Decode(data, side)
	if err != nil {
		return err
	}
	longest := max(p.Width, p.Height, side)
	small := image.NewRGBA(image.Rect(0, 0, max(p.Width*side/longest, 1), max(p.Height*side/longest, 1)))
	draw.ApproxBiLinear.Scale(small, small.Rect, asImage{p}, asImage{p}.Bounds(), draw.Src, nil)
	var encoded bytes.Buffer
	err = jpeg.Encode(&encoded, small, nil)
	c.Picture, c.Size = template.URL("data:image/jpeg;base64,"+base64.StdEncoding.EncodeToString(encoded.Bytes())), p.Original
	return err
}

type asImage struct{ *photo.Photo }

func (asImage) ColorModel() color.Model   { return color.RGBAModel }
func (p asImage) Bounds() image.Rectangle { return image.Rect(0, 0, p.Width, p.Height) }
func (p asImage) At(x, y int) color.Color {
	rgb := p.Pix[3*(y*p.Width+x):]
	return color.RGBA{rgb[0], rgb[1], rgb[2], 255}
}

// Write writes the file. A run that had nothing to do leaves the earlier report.
func (r *Report) Write() error {
	if r.Total == 0 {
		return nil
	}
	return replace(r.path, r.path+StateSuffix, func(to io.Writer) error { return reportPage.Execute(to, r) })
}
