package found

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"regioncap/engine/box"
)

func TestMergeLeavesOneBoxForAThingAndOneRelationForAPair(t *testing.T) {
	at := func(label string, x float32) Region {
		return Region{Label: label, Box: box.Box{X1: x, X2: x + 100, Y2: 100}}
	}
	man, again, horse, hat := at("man", 0), at("man", 5), at("horse", 0), at("hat", 50)
	assert.Equal(t, []Relation{{man, horse, "riding", 1}, {man, hat, "wearing", 1}},
		Merge([]Relation{{man, horse, "riding", 1}, {again, horse, "on", 1}, {man, again, "near", 1}, {again, hat, "wearing", 1}}))
}
