package main

import (
	"context"
	_ "embed" // for the predicates
	"fmt"
	"slices"
	"strings"

	"regioncap"
	"regioncap/internal/rows"
	"regioncap/refcap"
)

// synonyms has a line for each set of predicates that mean the same.
//
//go:embed predicates.txt
var synonyms string

type tripletsCommand struct {
	Truth    string   `arg:"" help:"Rows of file_name and triplets, as graph writes them."`
	Labels   []string `help:"The data set's labels. Default: all those in the file."`
	Geometry bool     `help:"Leave the captioner out."`
}

type graphRow struct {
	FileName string `json:"file_name"`
	Triplets []regioncap.Triplet
}

func (cmd tripletsCommand) Run(ctx context.Context, b bench) error {
	graphs, err := rows.Read[graphRow](cmd.Truth)
	if err != nil {
		return err
	}
	labels := cmd.Labels
	if labels == nil {
		for _, row := range graphs {
			for _, object := range objectsOf(row.Value.Triplets) {
				labels = append(labels, object.Label)
			}
		}
		labels = slices.Compact(slices.Sorted(slices.Values(labels)))
	}
	tasks := []string{"PredCls", "PhrCls", "SGGen"}
	at50, at100 := make([]tally, len(tasks)), make([]tally, len(tasks))
	for _, row := range graphs {
		photo, err := b.encode(ctx, row.Value.FileName)
		if err != nil {
			return err
		}
		labelled := objectsOf(row.Value.Triplets)
		boxes := make([]regioncap.Region, len(labelled))
		for i, object := range labelled {
			boxes[i].Box = object.Box
		}
		for task, given := range [][]regioncap.Region{labelled, boxes, nil} {
			graph, err := b.Graph(ctx, photo, regioncap.GraphOptions{Labels: labels, Objects: given, GeometryOnly: cmd.Geometry})
			if err != nil {
				return row.Errorf("%w", err)
			}
			for _, truth := range row.Value.Triplets {
				rank := rankOf(truth, graph)
				at50[task].add(rank >= 0 && rank < 50)
				at100[task].add(rank >= 0 && rank < 100)
			}
		}
	}
	for task, name := range tasks {
		fmt.Printf("%s: R@50 %v, R@100 %v\n", name, at50[task], at100[task])
	}
	return nil
}

func objectsOf(triplets []regioncap.Triplet) (objects []regioncap.Region) {
	add := func(label string, box regioncap.Box) {
		if !slices.ContainsFunc(objects, func(o regioncap.Region) bool { return o.Label == label && o.Box == box }) {
			objects = append(objects, regioncap.Region{Label: label, Box: box})
		}
	}
	for _, t := range triplets {
		if add(t.Subject, t.SubjectBox); t.Predicate != refcap.Is {
			add(t.Object, t.ObjectBox)
		}
	}
	return objects
}

// rankOf returns the index of the first triplet in a graph that finds the true one, or -1.
func rankOf(truth regioncap.Triplet, graph []regioncap.Triplet) int {
	return slices.IndexFunc(graph, func(t regioncap.Triplet) bool {
		return t.Subject == truth.Subject && t.Object == truth.Object && meaning(t.Predicate) == meaning(truth.Predicate) &&
			t.SubjectBox.IoU(truth.SubjectBox) > found && t.ObjectBox.IoU(truth.ObjectBox) > found
	})
}

func meaning(predicate string) string {
	for line := range strings.Lines(synonyms) {
		if same := strings.Split(strings.TrimSpace(line), ", "); slices.Contains(same, predicate) {
			return same[0]
		}
	}
	return predicate
}
