package optable

import (
	"math"
	"sort"

	"regioncap/cgo"
	"regioncap/engine"
)

type attention struct {
	Sequences int  `word:"sequences" max:"4096"`
	Queries   int  `word:"queries" max:"65536"`      // of each sequence
	Keys      int  `word:"keys" min:"0" max:"65536"` // of each sequence
	Heads     int  `word:"heads" max:"256"`          // of the keys and values
	Group     int  `word:"group" max:"256"`          // query heads for each of those
	Size      int  `word:"size" max:"128"`           // of a head
	Shared    int  `word:"shared" min:"0"`           // first keys that are the same rows for all sequences
	Causal    bool `word:"causal"`
	Ragged    bool `word:"ragged"` // each sequence is shorter than the one before
	Listed    bool `word:"listed"` // keys lie backwards, with rows of NaN between them
	Steep     bool `word:"steep"`  // scores are near 100, whose exponential float32 cannot hold
}

// keyList says where an attention's keys lie.
type keyList struct {
	spans  []engine.Span
	shared int
	spread bool
	own    []int // for each sequence, the first of the rows that only it has
	rows   int
}

func (s *attention) keyList() (l keyList, queries, keys int) {
	l.shared, l.spread = min(s.Shared, s.Keys), s.Listed
	l.rows = l.shared
	for i := range s.Sequences {
		span := engine.Span{FirstQuery: queries, Queries: s.Queries, FirstKey: keys, Keys: s.Keys}
		if s.Ragged {
			span.Queries, span.Keys = max(s.Queries/(i+1), 1), s.Keys/(i+1)
		}
		l.spans, l.own = append(l.spans, span), append(l.own, l.rows)
		queries, keys, l.rows = queries+span.Queries, keys+span.Keys, l.rows+max(span.Keys-l.shared, 0)
	}
	if l.spread {
		l.rows = 2*l.rows + 1
	}
	return l, queries, keys
}

// row is where one of a sequence's keys lies.
func (l keyList) row(sequence, key int) int {
	if key >= l.shared {
		key += l.own[sequence] - l.shared
	}
	if l.spread {
		return l.rows - 2 - 2*key
	}
	return key
}

func (s *attention) visible(span engine.Span, query int) int {
	if s.Causal {
		return max(span.Keys-span.Queries+query+1, 0)
	}
	return span.Keys
}

func (s *attention) build(t *trial) {
	list, queries, keys := s.keyList()
	t.precision = t.products
	if s.Causal {
		t.precision = t.delicate
	}
	for _, span := range list.spans {
		for query := range span.Queries {
			t.operations += 4 * float64(s.visible(span, query)*s.Heads*s.Group*s.Size)
		}
	}
	width := s.Heads * s.Size
	q := t.input("q", t.activations, queries, width*s.Group, s.raised(t.normal(1)))
	k := t.input("k", t.activations, list.rows, width, list.holes(s.raised(t.normal(1))))
	v := t.input("v", t.activations, list.rows, width, list.holes(t.normal(1)))
	sequences := t.input("sequences", cgo.Int32, s.Sequences, engine.SpanSize, func(row int, values []float64) {
		for i, field := range list.spans[row].AppendTo(nil) {
			values[i] = float64(field)
		}
	})
	keyRows := t.optional(s.Listed || s.Shared > 0, "key_rows", cgo.Int32, keys, 1, func(row int, values []float64) {
		i := sort.Search(s.Sequences, func(i int) bool { return list.spans[i].FirstKey+list.spans[i].Keys > row })
		values[0] = float64(list.row(i, row-list.spans[i].FirstKey))
	})
	allowed := max(noise[t.precision], noise[t.activations])
	if s.Steep {
		allowed *= 16 // the scores' rounding grows with them
	}
	out := t.output("out", t.activations, queries, q.cols, allowed, func(row int, values, scales []float64) {
		i := sort.Search(s.Sequences, func(i int) bool { return list.spans[i].FirstQuery > row }) - 1
		rows := make([]int, s.visible(list.spans[i], row-list.spans[i].FirstQuery))
		for key := range rows {
			rows[key] = list.row(i, key)
		}
		for head := range s.Heads * s.Group {
			at := head * s.Size
			attend(q.row(row)[at:][:s.Size], k, v, rows, head/s.Group*s.Size, values[at:][:s.Size], scales[at:][:s.Size])
		}
	})
	vary(q, k, v, sequences, keyRows, out)
	setOp(t, func() cgo.Attention {
		return cgo.Attention{
			Q: q.tensor, K: k.tensor, V: v.tensor, Sequences: sequences.tensor, KeyRows: keyRows.inPlan(), Out: out.tensor,
			HeadSize: int32(s.Size), Causal: s.Causal, Precision: t.precision,
		}
	})
}

// raised gives every head the same large first value if the shape is steep.
func (s *attention) raised(values fill) fill {
	return func(row int, to []float64) {
		values(row, to)
		for i := 0; s.Steep && i < len(to); i += s.Size {
			to[i] = math.Sqrt(100 * math.Sqrt(float64(s.Size)))
		}
	}
}

// holes puts NaN in the rows that no sequence lists.
func (l keyList) holes(values fill) fill {
	return func(row int, to []float64) {
		if l.spread && row%2 == 0 {
			each(math.NaN)(row, to)
		} else {
			values(row, to)
		}
	}
}

// attend is one head's attention for one query. The result's scale shrinks as its weights spread over more values.
func attend(query []float64, k, v *operand, rows []int, col int, result, scales []float64) {
	weights := make([]float64, len(rows))
	var sum float64
	for i, row := range rows {
		weights[i] = math.Exp(product(query, k.row(row)[col:]) / math.Sqrt(float64(len(query))))
		sum += weights[i]
	}
	for i, row := range rows {
		weights[i] /= sum
		for j, value := range v.row(row)[col:][:len(result)] {
			result[j] += weights[i] * value
		}
	}
	scale := math.Sqrt(product(weights, weights))
	for j := range scales {
		scales[j] = scale
	}
}
