package nouns

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRoles(t *testing.T) {
	assert.Subset(t, Of("Red  Bikes"), []string{"vehicle", "mount", Object})
	assert.Subset(t, Of("sunglasses"), []string{"headwear", Attire})
	assert.False(t, Of("street").Is(Object))
	assert.True(t, Of("excavator").Is(Object))
}

func TestCompatible(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"man", "person"}: true, {"umpire", "woman"}: true, {"sofa", "couch"}: true, {"zebras", "animal"}: true,
		{"dog", "cat"}: false, {"shirt", "person"}: false, {"excavator", "crane"}: false,
	} {
		assert.Equal(t, want, Of(pair[0]).Compatible(Of(pair[1])), pair)
		assert.Equal(t, want, Of(pair[1]).Compatible(Of(pair[0])), pair)
	}
}
