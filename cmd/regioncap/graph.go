package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"regioncap"
	"regioncap/internal/draw"
	"regioncap/refcap"
)

// tripletsShown is the most that text and drawings show of a graph.
const tripletsShown = 10

// graphFlags are those that graph and refer share.
type graphFlags struct {
	Labels    []string `group:"Scene graph" placeholder:"A,B" help:"What its objects may be. Default: COCO's objects, with clothes and surroundings."`
	Relations string   `group:"Scene graph" default:"captioner" help:"captioner, which rescores geometry's best few; geometry alone; or a RelTR checkpoint."`
}

func (f graphFlags) geometryOnly() bool { return f.Relations == "geometry" }

// Validate is called by kong. It goes by the name alone, since the server's clients can set it too.
func (f graphFlags) Validate() error {
	if model := f.relationsModel(); model != "" && !strings.ContainsAny(model, "./") {
		return fmt.Errorf("--relations must be captioner, geometry or the path of a RelTR checkpoint, not %q", model)
	}
	return nil
}

// relationsModel is the checkpoint that --relations names, or "".
func (f graphFlags) relationsModel() string {
	if f.geometryOnly() || f.Relations == "captioner" {
		return ""
	}
	return f.Relations
}

type graphCommand struct {
	graphFlags
	drawFlag
	captionerFlag
	photoJob
}

func (*graphCommand) Help() string {
	return `Text and drawings show the main triplets, and --json has up to 100 relations. Examples:

	regioncap graph photos/ --draw drawn/
	regioncap graph street.jpg --labels person,bicycle,helmet,road --json`
}

type graphRecord struct {
	named
	Triplets []regioncap.Triplet `json:"triplets"`
	drawing
}

func (r graphRecord) lines() (lines []string) {
	for _, t := range refcap.Digest(r.Triplets, tripletsShown) {
		lines = append(lines, fmt.Sprintf("%.2f  %v", t.Score, t))
	}
	if lines == nil {
		return []string{"no relations"}
	}
	return lines
}

// pictureOf draws the main triplets: a relation as an arrow, and an attribute in its object's label.
func pictureOf(graph []regioncap.Triplet) (picture draw.Picture) {
	mark := func(label string, box regioncap.Box) *draw.Mark {
		i := slices.IndexFunc(picture.Marks, func(m draw.Mark) bool { return m.Box == box })
		if i < 0 {
			i, picture.Marks = len(picture.Marks), append(picture.Marks, draw.Mark{Box: box, Label: label, Minor: true})
		}
		return &picture.Marks[i]
	}
	for _, t := range refcap.Digest(graph, tripletsShown) {
		if subject := mark(t.Subject, t.SubjectBox); t.Predicate == refcap.Is {
			subject.Label = t.Object + " " + t.Subject
			continue
		}
		mark(t.Object, t.ObjectBox)
		picture.Arrows = append(picture.Arrows, draw.Arrow{From: t.SubjectBox, To: t.ObjectBox, Label: t.Predicate})
	}
	return picture
}

func (cmd *graphCommand) options() (regioncap.GraphOptions, error) {
	labels, err := cleanLabels(cmd.Labels)
	return regioncap.GraphOptions{Labels: labels, GeometryOnly: cmd.geometryOnly()}, err
}

func (cmd *graphCommand) Run(ctx context.Context, c console) error {
	options, err := cmd.options()
	if err != nil {
		return err
	}
	if options.GeometryOnly {
		cmd.Captioner = regioncap.None
	} else if cmd.relationsModel() != "" {
		cmd.Captioner, cmd.Detector = regioncap.None, regioncap.None
	}
	return cmd.run(ctx, c, task{
		captioner: cmd.Captioner,
		relations: cmd.relationsModel(),
		check:     func(e *regioncap.Engine) error { return cmp.Or(e.CheckGraph(options), cmd.openFolder()) },
		work: func(ctx context.Context, e *regioncap.Engine, image regioncap.Image, name named) (record, error) {
			graph, err := e.Graph(ctx, image, options)
			if err != nil {
				return nil, err
			}
			drawn, err := cmd.draw(name.FileName, image, pictureOf(graph))
			return graphRecord{name, graph, drawn}, err
		},
	})
}
