package metrics

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "references.json")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestReadReferencesGroupsByFileName(t *testing.T) {
	references, err := ReadReferences(writeFile(t, `{
		"images": [{"id": 7, "file_name": "a.jpg"}, {"id": 3, "file_name": "b.jpg"}],
		"annotations": [
			{"image_id": 3, "caption": "one"}, {"image_id": 7, "caption": "two"}, {"image_id": 3, "caption": "three"}
		]}`))
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"a.jpg": {"two"}, "b.jpg": {"one", "three"}}, references)
}

func TestReadReferencesRefusesOtherFiles(t *testing.T) {
	for content, message := range map[string]string{
		`{"images": [`: "unexpected end",
		`{}`:           "no annotations",
		`{"annotations": [{"image_id": 4, "caption": "one"}]}`: "image 4 has a caption but no file name",
	} {
		path := writeFile(t, content)
		_, err := ReadReferences(path)
		require.ErrorContains(t, err, message)
		assert.ErrorContains(t, err, path)
	}
}
