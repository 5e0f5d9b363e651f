package refcap

import (
	"slices"

	"regioncap/engine/box"
)

// What a scene graph from elsewhere may call an empty node and an empty edge.
const (
	Background = "background"
	NoRelation = "no relation"
)

// converses pairs the predicates that say the same from either end.
var converses = [][2]string{
	{"on", "under"}, {"above", "under"}, {"riding", "under"}, {"sitting on", "under"}, {"lying on", "under"},
	{"standing on", "under"}, {"walking on", "under"}, {"parked on", "under"}, {"behind", "in front of"}, {"near", "near"},
	{"wearing", "on"}, {"has", "on"}, {"has", "in"}, {"has", "of"}, {"holding", "above"},
}

type node struct {
	label string
	box   box.Box
}

func (t Triplet) ends() (subject, object node) {
	return node{t.Subject, t.SubjectBox}, node{t.Object, t.ObjectBox}
}

// restates reports whether two triplets have the same nodes and predicate, or are each other's converse.
func (t Triplet) restates(other Triplet) bool {
	subject, object := t.ends()
	otherSubject, otherObject := other.ends()
	if subject == otherSubject && object == otherObject {
		return t.Predicate == other.Predicate
	}
	return subject == otherObject && object == otherSubject && slices.ContainsFunc(converses, func(pair [2]string) bool {
		return pair == [2]string{t.Predicate, other.Predicate} || pair == [2]string{other.Predicate, t.Predicate}
	})
}

// Prune returns the referent's sub-graph by the paper's five rules, nearest triplets first. Those at depth 1 touch the
// referent, and those at each further depth touch a node that the last brought in.
func Prune(graph []Triplet, referent Object, depth int) (kept []Triplet) {
	root := node{referent.Label, referent.Box}
	graph = slices.DeleteFunc(mergeInto(referent, graph), func(t Triplet) bool {
		subject, object := t.ends()
		return subject == object || t.Predicate == NoRelation || t.Subject == Background || t.Object == Background
	})
	// Of a triplet and its converse, the one that starts at the referent stays, or else the surer.
	sortByScore(graph, func(t Triplet) float32 {
		if subject, _ := t.ends(); subject == root {
			return t.Score + 1
		}
		return t.Score
	})
	nodes := map[node]bool{root: true}
	for range min(depth, len(graph)) {
		known := len(kept)
		for _, t := range graph {
			if subject, object := t.ends(); (nodes[subject] || nodes[object]) && !slices.ContainsFunc(kept, t.restates) {
				kept = append(kept, t)
			}
		}
		for _, t := range kept[known:] {
			subject, object := t.ends()
			nodes[subject], nodes[object] = true, true
		}
	}
	return kept
}

// mergeInto returns the graph with each detection of the referent replaced by the referent.
func mergeInto(referent Object, graph []Triplet) []Triplet {
	merge := func(label *string, b *box.Box) {
		if o := (Object{Label: *label, Box: *b}); referent.is(o) {
			*label, *b = referent.Label, referent.Box
		}
	}
	merged := slices.Clone(graph)
	for i := range merged {
		t := &merged[i]
		if merge(&t.Subject, &t.SubjectBox); t.Predicate == Is {
			t.ObjectBox = t.SubjectBox
		} else {
			merge(&t.Object, &t.ObjectBox)
		}
	}
	return merged
}

// is reports whether another detection shows this very thing.
func (o Object) is(other Object) bool {
	return o.Box.IoU(other.Box) > sameObject && o.roles().Compatible(other.roles())
}
