package main

import (
	"cmp"
	"fmt"

	"regioncap/bench/metrics"
	"regioncap/internal/rows"
)

type evalCommand struct {
	Captions   []string `arg:"" help:"Files with one caption for each image: COCO results, or JSON Lines such as caption's and enrich's."`
	References string   `required:"" placeholder:"FILE" help:"People's captions: COCO annotations, or JSON Lines with a row for each caption."`
	outputFlags
}

func (*evalCommand) Help() string {
	return `Scores have pycocoevalcap's names and scale; papers print 100 times them. Example:

	regioncap eval base.jsonl enriched.jsonl --references references.json`
}

type evalRecord struct {
	named
	Images int `json:"images"`
	metrics.Scores
}

func (r evalRecord) lines() []string {
	return []string{fmt.Sprintf(
		"images %d, Bleu_1 %.4f, Bleu_2 %.4f, Bleu_3 %.4f, Bleu_4 %.4f, ROUGE_L %.4f, CIDEr %.4f, precision %.4f, recall %.4f",
		r.Images, r.Bleu1, r.Bleu2, r.Bleu3, r.Bleu4, r.RougeL, r.CIDEr, r.Precision, r.Recall)}
}

func (cmd *evalCommand) Run(c console) error {
	if err := cmd.checkOutput(); err != nil {
		return err
	}
	references, err := metrics.ReadReferences(cmd.References)
	if err != nil {
		return err
	}
	var records []record
	for _, path := range cmd.Captions {
		captions, err := rows.ReadCaptions(path)
		if err != nil {
			return err
		}
		samples, err := references.Match(captions)
		if err != nil {
			return err
		}
		if len(samples) < references.Images() {
			c.say("%s has captions for %d of the %d images in %s, and only those are scored",
				path, len(samples), references.Images(), cmd.References)
		}
		records = append(records, evalRecord{named{FileName: path}, len(samples), metrics.Score(samples)})
	}
	outputs, closeFile, err := cmd.openOutputs(c)
	if err != nil {
		return err
	}
	for _, r := range records {
		for _, o := range outputs {
			err = cmp.Or(err, o.write(r))
		}
	}
	return cmp.Or(closeFile(), err)
}
