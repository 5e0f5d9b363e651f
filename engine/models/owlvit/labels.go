package owlvit

import (
	"fmt"
	"slices"

	"regioncap/engine"
)

// labelsPerRun bounds the text tower's scratch memory.
const labelsPerRun = 64

// CheckLabel refuses a label that is longer than the model can read.
func (m *Model) CheckLabel(label string) error {
	if m.embeddings.Contains(label) {
		return nil
	}
	_, err := m.tokenize(label)
	return err
}

func (m *Model) tokenize(label string) ([]int32, error) {
	tokens := slices.Concat([]int32{m.start}, m.tokenizer.Encode(label), []int32{m.end})
	if limit := m.config.Text.Context; len(tokens) > limit {
		return nil, fmt.Errorf("the label %.60q is too long: the detector reads %d tokens, and this is %d", label, limit, len(tokens))
	}
	return tokens, nil
}

// embed returns the labels' embeddings, [labels, projection], and computes only those that it has not kept.
func (m *Model) embed(labels []string) ([]float32, error) {
	width := m.config.Projection
	all := make([]float32, len(labels)*width)
	var missing []int
	for i, label := range labels {
		if embedding, kept := m.embeddings.Get(label); kept {
			copy(all[i*width:], embedding)
		} else {
			missing = append(missing, i)
		}
	}
	for batch := range slices.Chunk(missing, labelsPerRun) {
		sequences := make([][]int32, len(batch))
		for j, i := range batch {
			var err error
			if sequences[j], err = m.tokenize(labels[i]); err != nil {
				return nil, err
			}
		}
		embeddings, err := m.runText(sequences)
		if err != nil {
			return nil, err
		}
		for j, i := range batch {
			embedding := slices.Clone(embeddings[j*width:][:width])
			m.embeddings.Add(labels[i], embedding)
			copy(all[i*width:], embedding)
		}
	}
	return all, nil
}

func (m *Model) runText(sequences [][]int32) ([]float32, error) {
	var tokens, positions, spans, lastRows []int32
	for _, sequence := range sequences {
		first := len(tokens)
		spans = engine.Span{FirstQuery: first, Queries: len(sequence), FirstKey: first, Keys: len(sequence)}.AppendTo(spans)
		for position, token := range sequence {
			tokens, positions = append(tokens, token), append(positions, int32(position))
		}
		lastRows = append(lastRows, int32(len(tokens)-1))
	}
	rows := labelsPerRun * m.config.Text.Context
	embeddings := make([]float32, len(sequences)*m.config.Projection)
	return embeddings, m.device.Run(engine.Job{Stage: "detector: labels", Key: m.text, Record: func(p *engine.Plan) {
		p.Output("embeddings", m.text.Forward(p, p.Ints("tokens", rows, 1), p.Ints("positions", rows, 1),
			p.Ints("sequences", labelsPerRun, engine.SpanSize), p.Ints("last rows", labelsPerRun, 1)))
	}}, engine.Data{"tokens": tokens, "positions": positions, "sequences": spans, "last rows": lastRows, "embeddings": embeddings})
}
