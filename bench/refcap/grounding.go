package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"regioncap"
	"regioncap/internal/rows"
)

type groundingCommand struct {
	Expressions string `arg:"" help:"Rows of file_name, text and box, with an optional set."`
}

type expression struct {
	FileName  string `json:"file_name"`
	Set, Text string
	Box       regioncap.Box
}

func (cmd groundingCommand) Run(ctx context.Context, b bench) error {
	expressions, err := rows.Read[expression](cmd.Expressions)
	if err != nil {
		return err
	}
	slices.SortStableFunc(expressions, func(a, b rows.Row[expression]) int { return cmp.Compare(a.Value.FileName, b.Value.FileName) })
	var photo regioncap.Image
	all, sets := tally{}, map[string]*tally{}
	for i, row := range expressions {
		e := row.Value
		if i == 0 || e.FileName != expressions[i-1].Value.FileName {
			if photo, err = b.encode(ctx, e.FileName); err != nil {
				return err
			}
		}
		referent, err := b.Refer(ctx, photo, regioncap.Target{Text: e.Text}, regioncap.ReferOptions{GeometryOnly: true})
		if err != nil {
			return row.Errorf("%w", err)
		}
		hit := referent.Box != nil && referent.Box.IoU(e.Box) > found
		sets[e.Set] = cmp.Or(sets[e.Set], &tally{})
		sets[e.Set].add(hit)
		all.add(hit)
	}
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		if len(sets) > 1 {
			fmt.Printf("%s: %v\n", set, sets[set])
		}
	}
	fmt.Println("all:", all)
	return nil
}
