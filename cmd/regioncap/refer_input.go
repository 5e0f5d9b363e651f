package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"regioncap"
	"regioncap/internal/dataset"
	"regioncap/internal/job"
	"regioncap/internal/rows"
)

// promptSource is one photo and its prompts, or a file of them.
type promptSource struct {
	Image   string   `arg:"" optional:"" help:"A photo."`
	Texts   []string `arg:"" optional:"" name:"text" help:"A keyword or an expression for each thing, in quotes, of up to 512 bytes."`
	Box     []string `group:"Input" sep:"none" placeholder:"X1,Y1,X2,Y2" help:"The thing's box, in place of a text."`
	Point   []string `group:"Input" sep:"none" placeholder:"X,Y" help:"A point on the thing, in place of a text."`
	Prompts string   `group:"Input" placeholder:"FILE" help:"JSON Lines with file_name, and text, box or point."`
	Images  string   `group:"Input" placeholder:"DIR" help:"The folder of the photos that --prompts names."`
}

type promptRow struct {
	FileName string `json:"file_name"`
	Text     string
	Box      []coordinate
	Point    []coordinate
}

// coordinate is a number that null cannot stand for.
type coordinate float32

func (c *coordinate) UnmarshalJSON(data []byte) error {
	number, err := strconv.ParseFloat(string(data), 32)
	if *c = coordinate(number); err != nil {
		return fmt.Errorf("%.20s is not a number of pixels", data)
	}
	return nil
}

func (p promptRow) target() (regioncap.Target, error) {
	target := regioncap.Target{Text: p.Text}
	switch b := p.Box; {
	case p.Text != "":
	case len(b) == 4:
		target.Box = &regioncap.Box{X1: float32(b[0]), Y1: float32(b[1]), X2: float32(b[2]), Y2: float32(b[3])}
	case len(b) == 0 && len(p.Point) == 2:
		target.Point = &[2]float32{float32(p.Point[0]), float32(p.Point[1])}
	case len(b)+len(p.Point) > 0:
		return target, errors.New("a box is [x1, y1, x2, y2], and a point is [x, y]")
	}
	return target, target.Check()
}

// read returns a photo and a target for each prompt.
func (s promptSource) read() ([]dataset.Item, []regioncap.Target, error) {
	switch given := len(s.Texts) + len(s.Box) + len(s.Point); {
	case s.Prompts != "" && (s.Image != "" || given > 0):
		return nil, nil, errors.New("--prompts takes the place of a photo and its prompts: pass one or the other")
	case s.Prompts != "":
		return s.readFile()
	case s.Images != "":
		return nil, nil, errors.New("--images needs --prompts")
	case s.Image == "" || given == 0:
		return nil, nil, errors.New("say which thing in which photo: IMAGE with a TEXT, --box or --point, or else --prompts FILE")
	}
	targets, err := s.targets()
	if err != nil {
		return nil, nil, err
	}
	if info, err := os.Stat(s.Image); err != nil {
		return nil, nil, fmt.Errorf("%s: %s", s.Image, job.Reason(s.Image, err))
	} else if info.IsDir() {
		return nil, nil, fmt.Errorf("%s is a folder: for many photos, pass --prompts FILE --images DIR", s.Image)
	}
	return slices.Repeat([]dataset.Item{{Name: s.Image, Path: s.Image}}, len(targets)), targets, nil
}

func (s promptSource) targets() (targets []regioncap.Target, err error) {
	for _, text := range s.Texts {
		targets = append(targets, regioncap.Target{Text: text})
	}
	boxes, err := parseBoxes(s.Box)
	for i := range boxes {
		targets = append(targets, regioncap.Target{Box: &boxes[i]})
	}
	for _, text := range s.Point {
		point, err := parseNumbers("--point", text, "X,Y")
		if err != nil {
			return nil, err
		}
		targets = append(targets, regioncap.Target{Point: (*[2]float32)(point)})
	}
	for _, target := range targets {
		err = cmp.Or(err, target.Check())
	}
	return targets, err
}

// readFile fails only the row of a bad prompt, unless the file itself is malformed.
func (s promptSource) readFile() (items []dataset.Item, targets []regioncap.Target, err error) {
	prompts, err := rows.Read[promptRow](s.Prompts)
	if err != nil {
		return nil, nil, err
	}
	if len(prompts) == 0 {
		return nil, nil, fmt.Errorf("there are no prompts in %s", s.Prompts)
	}
	if _, err := os.Stat(cmp.Or(s.Images, ".")); err != nil {
		return nil, nil, fmt.Errorf("--images %s: %s", s.Images, job.Reason(s.Images, err))
	}
	for _, row := range prompts {
		p := row.Value
		if p.FileName == "" {
			return nil, nil, row.Errorf(`it has no "file_name"`)
		}
		item := dataset.Item{Name: p.FileName, Path: p.FileName}
		if !filepath.IsAbs(item.Path) {
			item.Path = filepath.Join(s.Images, item.Path)
		}
		target, err := p.target()
		if err != nil {
			item.Err = row.Errorf("%w", err)
		}
		items, targets = append(items, item), append(targets, target)
	}
	return items, targets, nil
}

func parseBoxes(texts []string) (boxes []regioncap.Box, err error) {
	for _, text := range texts {
		corners, err := parseNumbers("--box", text, "X1,Y1,X2,Y2")
		if err != nil {
			return nil, err
		}
		boxes = append(boxes, regioncap.Box{X1: corners[0], Y1: corners[1], X2: corners[2], Y2: corners[3]})
	}
	return boxes, nil
}

// parseNumbers reads as many numbers as form has. It also takes a box as it is printed: "[1, 2, 3, 4]".
func parseNumbers(flag, text, form string) (numbers []float32, err error) {
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("[](), ", r) }) {
		number, bad := strconv.ParseFloat(field, 32)
		numbers, err = append(numbers, float32(number)), cmp.Or(err, bad)
	}
	if err != nil || len(numbers) != strings.Count(form, ",")+1 {
		return nil, fmt.Errorf("%s %s: it must be %s, in pixels", flag, text, form)
	}
	return numbers, nil
}
