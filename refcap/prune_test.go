package refcap

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

var (
	man   = Object{Label: "man", Box: at(0, 0, 100, 100)}
	nodes = []node{
		{man.Label, man.Box}, {"person", at(5, 5, 100, 100)}, {"coat", at(0, 10, 100, 90)}, {"cup", at(200, 0, 50, 50)},
		{"table", at(300, 0, 50, 50)}, {"cat", at(400, 0, 50, 50)}, {"cat", at(500, 0, 50, 50)}, {Background, at(0, 0, 900, 900)},
	}
)

func edge(subject int, predicate string, object int) Triplet {
	return Triplet{nodes[subject].label, nodes[subject].box, predicate, nodes[object].label, nodes[object].box, 0.5}
}

func TestPrune(t *testing.T) {
	graph := []Triplet{
		edge(2, "on", 0), edge(1, "wearing", 2), edge(0, "holding", 3), edge(3, "on", 4), edge(4, "under", 3), edge(5, "near", 4),
		edge(0, NoRelation, 6), edge(0, "near", 7), edge(0, "near", 1), {"cup", nodes[3].box, Is, "red", nodes[3].box, 0.1},
	}
	assert.Equal(t, []string{"man wearing coat", "man holding cup"}, said(Prune(graph, man, 1)))
	assert.Equal(t, []string{"man wearing coat", "man holding cup", "cup on table", "cup is red"}, said(Prune(graph, man, 2)))
	assert.Contains(t, said(Prune(graph, man, 3)), "cat near table")
}

func TestPruneFollowsTheFiveRules(t *testing.T) {
	triplets := rapid.Custom(func(t *rapid.T) Triplet {
		end := rapid.IntRange(0, len(nodes)-1)
		predicate := rapid.SampledFrom([]string{"on", "under", "near", "holding", NoRelation})
		triplet := edge(end.Draw(t, "subject"), predicate.Draw(t, "predicate"), end.Draw(t, "object"))
		triplet.Score = rapid.Float32Range(0, 1).Draw(t, "score")
		return triplet
	})
	rapid.Check(t, func(t *rapid.T) {
		graph, depth := rapid.SliceOfN(triplets, 0, 20).Draw(t, "graph"), rapid.IntRange(1, 4).Draw(t, "depth")
		before := slices.Clone(graph)
		kept := Prune(graph, man, depth)
		assert.Equal(t, before, graph, "the graph is left alone")

		distance := map[node]int{nodes[0]: 0}
		reach := func(triplet Triplet) int {
			subject, object := triplet.ends()
			nearest := 1000
			for _, end := range []node{subject, object} {
				if d, in := distance[end]; in {
					nearest = min(nearest, d)
				}
			}
			return nearest + 1
		}
		for i, triplet := range kept {
			d := reach(triplet)
			assert.LessOrEqual(t, d, depth, "each triplet joins what is already there")
			subject, object := triplet.ends()
			for _, end := range []node{subject, object} {
				assert.NotContains(t, []string{"person", Background}, end.label)
				if _, in := distance[end]; !in {
					distance[end] = d
				}
			}
			assert.NotEqual(t, subject, object)
			assert.NotEqual(t, NoRelation, triplet.Predicate)
			assert.False(t, slices.ContainsFunc(kept[:i], triplet.restates), "no duplicates")
		}
		for _, triplet := range mergeInto(man, graph) {
			subject, object := triplet.ends()
			if subject != object && triplet.Predicate != NoRelation && subject != nodes[7] && object != nodes[7] && reach(triplet) <= depth {
				assert.True(t, slices.ContainsFunc(kept, triplet.restates), "%v is within reach", triplet)
			}
		}
		assert.ElementsMatch(t, kept, Prune(kept, man, depth), "pruning twice changes nothing")
		assert.Subset(t, Prune(graph, man, depth+1), kept)
	})
}
