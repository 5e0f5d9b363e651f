package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"regioncap"
)

func TestATripletNeedsBothLabelsBothBoxesAndTheMeaning(t *testing.T) {
	near, far := regioncap.Box{X2: 10, Y2: 10}, regioncap.Box{X1: 5, X2: 15, Y2: 10}
	truth := regioncap.Triplet{Subject: "cat", SubjectBox: near, Predicate: "lying on", Object: "bed", ObjectBox: far}
	var graph []regioncap.Triplet
	for _, change := range []func(*regioncap.Triplet){
		func(t *regioncap.Triplet) { t.Subject = "dog" },
		func(t *regioncap.Triplet) { t.Object = "sofa" },
		func(t *regioncap.Triplet) { t.SubjectBox = far },
		func(t *regioncap.Triplet) { t.ObjectBox = near },
		func(t *regioncap.Triplet) { t.Predicate = "above" },
		func(t *regioncap.Triplet) { t.Predicate, t.SubjectBox.X2 = "sitting on", 12 },
	} {
		graph = append(graph, truth)
		change(&graph[len(graph)-1])
	}
	assert.Equal(t, 5, rankOf(truth, graph))
	assert.Equal(t, -1, rankOf(truth, graph[:5]))
}

func TestMentionsAndSubjects(t *testing.T) {
	assert.True(t, mentions("Two Tables in a room.", "dining table"))
	assert.False(t, mentions("A catcher.", "cat"))
	assert.Equal(t, " is parked.", afterSubject(regioncap.Referent{Label: "bus", Caption: "A red bus is parked."}))
}
