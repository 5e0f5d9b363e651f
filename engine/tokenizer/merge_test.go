package tokenizer

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

// mergeByDefinition keeps applying the lowest rule at its leftmost place.
func mergeByDefinition(rules map[pair]rule, ids []int32) []int32 {
	for {
		at, best := none, rule{}
		for i := range len(ids) - 1 {
			if r, ok := rules[pair{ids[i], ids[i+1]}]; ok && (at == none || r.rank < best.rank) {
				at, best = i, r
			}
		}
		if at == none {
			return ids
		}
		ids = slices.Replace(ids, at, at+2, best.merged)
	}
}

func TestMergingFollowsItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.Int32Range(0, 4)
		m := merger{rules: map[pair]rule{}}
		for rank := range rapid.Int32Range(0, 20).Draw(t, "rules") {
			m.rules[pair{id.Draw(t, "left"), id.Draw(t, "right")}] = rule{rank, id.Draw(t, "merged")}
		}
		for _, word := range rapid.SliceOf(rapid.SliceOfN(id, 0, 30)).Draw(t, "words") {
			want := mergeByDefinition(m.rules, slices.Clone(word))
			assert.Equal(t, want, word[:m.merge(word)])
		}
	})
}
