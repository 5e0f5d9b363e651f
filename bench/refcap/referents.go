package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"regioncap"
	"regioncap/bench/metrics"
	"regioncap/internal/rows"
	"regioncap/refcap"
)

const (
	leastShare  = 0.02 // of the photo, for an object to count
	absentAsked = 5    // labels for each photo
)

type referentsCommand struct {
	Objects    string `arg:"" help:"Rows of file_name and regions, with every object of each label."`
	References string `required:"" help:"People's captions, as COCO annotations or rows."`
}

type objectsRow struct {
	FileName string `json:"file_name"`
	Regions  []regioncap.Region
}

// referentScores gathers the results of referentsCommand.
type referentScores struct {
	absent, present, located, named, unlike, twins tally
	with, without                                  []metrics.Sample
}

func (cmd referentsCommand) Run(ctx context.Context, b bench) error {
	photos, err := rows.Read[objectsRow](cmd.Objects)
	if err != nil {
		return err
	}
	references, err := metrics.ReadReferences(cmd.References)
	if err != nil {
		return err
	}
	var labels []string
	for _, row := range photos {
		labels = append(labels, labelsOf(row.Value.Regions)...)
	}
	labels = slices.Compact(slices.Sorted(slices.Values(labels)))

	var s referentScores
	random := rand.New(rand.NewPCG(1, 1))
	for _, row := range photos {
		present, key := labelsOf(row.Value.Regions), rows.Key{FileName: row.Value.FileName}
		absent := slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return slices.Contains(present, label) })
		random.Shuffle(len(absent), func(i, j int) { absent[i], absent[j] = absent[j], absent[i] })
		captions, err := references.Match([]rows.Row[rows.Caption]{{Place: row.Place, Value: rows.Caption{Key: key}}})
		if err != nil {
			return err
		}
		if err := s.add(ctx, b, row.Value, absent[:min(len(absent), absentAsked)], captions[0].References); err != nil {
			return row.Errorf("%w", err)
		}
	}
	fmt.Println("an absent thing gives no match:", s.absent)
	fmt.Println("an object over 2% of the photo gives a match:", s.present)
	fmt.Println("the match is one of its boxes:", s.located)
	fmt.Printf("CIDEr-D x 100 of %d objects: %.1f with triplets, %.1f without\n",
		len(s.with), 100*metrics.Score(s.with).CIDEr, 100*metrics.Score(s.without).CIDEr)
	fmt.Println("given only its box, the subject names it:", s.named)
	fmt.Println("two objects differ after the subject:", s.unlike)
	fmt.Println("two boxes of one kind differ after the subject:", s.twins)
	return nil
}

func (s *referentScores) add(ctx context.Context, b bench, row objectsRow, absent, references []string) error {
	photo, err := b.encode(ctx, row.FileName)
	if err != nil {
		return err
	}
	pixels, err := photo.Decode(1)
	if err != nil {
		return err
	}
	refer := func(target regioncap.Target, feed refcap.Feed) (referent regioncap.Referent) {
		if err == nil {
			referent, err = b.Refer(ctx, photo, target, regioncap.ReferOptions{Triplets: feed})
		}
		return referent
	}
	for _, label := range absent {
		s.absent.add(refer(regioncap.Target{Text: label}, "").Box == nil)
	}
	large := slices.DeleteFunc(slices.Clone(row.Regions), func(r regioncap.Region) bool {
		return r.Box.Area() <= leastShare*float32(pixels.Original.X*pixels.Original.Y)
	})
	slices.SortStableFunc(large, func(a, b regioncap.Region) int { return cmp.Compare(b.Box.Area(), a.Box.Area()) })

	var earlier []regioncap.Referent
	for _, label := range labelsOf(large) {
		kin := slices.DeleteFunc(slices.Clone(large), func(r regioncap.Region) bool { return r.Label != label })
		first := refer(regioncap.Target{Box: &kin[0].Box}, "")
		s.named.add(first.Label == label)
		if len(kin) > 1 {
			s.twins.add(afterSubject(first) != afterSubject(refer(regioncap.Target{Box: &kin[1].Box}, "")))
		}

		referent := refer(regioncap.Target{Text: label}, "")
		s.present.add(referent.Box != nil)
		s.located.add(referent.Box != nil && slices.ContainsFunc(row.Regions, func(r regioncap.Region) bool {
			return r.Label == label && r.Box.IoU(*referent.Box) > found
		}))
		if referent.Box != nil {
			for _, other := range earlier {
				s.unlike.add(afterSubject(other) != afterSubject(referent))
			}
			earlier = append(earlier, referent)
		}
		// An object that is not found scores zero.
		if about := slices.DeleteFunc(slices.Clone(references), func(c string) bool { return !mentions(c, label) }); len(about) > 0 {
			s.with = append(s.with, metrics.Sample{Caption: referent.Caption, References: about})
			plain := refer(regioncap.Target{Text: label}, refcap.NoTriplets)
			s.without = append(s.without, metrics.Sample{Caption: plain.Caption, References: about})
		}
	}
	return err
}

func labelsOf(regions []regioncap.Region) (labels []string) {
	for _, r := range regions {
		if !slices.Contains(labels, r.Label) {
			labels = append(labels, r.Label)
		}
	}
	return labels
}

// mentions reports whether a caption has a label's last word, in the singular or a regular plural.
func mentions(caption, label string) bool {
	return regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(label[strings.LastIndex(label, " ")+1:]) + `(e?s)?\b`).MatchString(caption)
}

func afterSubject(r regioncap.Referent) string {
	_, rest, _ := strings.Cut(strings.ToLower(r.Caption), r.Label)
	return rest
}
