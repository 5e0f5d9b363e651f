package box

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABoxInJSONIsFourNumbers(t *testing.T) {
	var b Box
	require.NoError(t, json.Unmarshal([]byte("[1, 2, 3.5, 4]"), &b))
	assert.Equal(t, Box{1, 2, 3.5, 4}, b)
	assert.ErrorContains(t, json.Unmarshal([]byte("[1, 2, 3]"), &b), "has 3 numbers")
	assert.ErrorContains(t, json.Unmarshal([]byte("[null, 2, 3, 4]"), &b), "null")
}
