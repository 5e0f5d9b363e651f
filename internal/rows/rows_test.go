package rows

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine/box"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.json")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

type sample struct {
	Text string   `json:"text"`
	Box  *box.Box `json:"box"`
}

func TestLayoutsGiveTheSameRows(t *testing.T) {
	for content, lines := range map[string][2]int{
		`{"text": "a"}` + "\n" + `{"text": "b", "other": [1]}`:         {1, 2},
		"\ufeff{\"text\": \"a\"}\r\n\r\n  \r\n{\"Text\": \"b\"}\r\n\n": {1, 4},
		`[{"text": "a"}, {"text": "b"}]`:                               {1, 1},
		"[\n {\n  \"text\": \"a\"\n },\n {\"text\": \"b\"}\n]\n":       {2, 5},
	} {
		path := write(t, content)
		rows, err := Read[sample](path)
		require.NoError(t, err, content)
		assert.Equal(t, []Row[sample]{{Place{path, lines[0]}, sample{Text: "a"}}, {Place{path, lines[1]}, sample{Text: "b"}}}, rows)
	}
}

func TestMalformedRowsAreNamed(t *testing.T) {
	for content, message := range map[string]string{
		"{}\n\n{\"text\": \"a\n{}":    "line 3: not valid JSON",
		"{}\n{\"text\": \"a\"\n{}":    "line 2: not valid JSON",
		"{}\n{\"text\": ":             "line 2: not valid JSON: unexpected EOF",
		"[{},\n{}":                    "line 2: not valid JSON: unexpected EOF",
		"text,box\na,1":               "line 1: ",
		"{}\n{\"text\": 3}":           "line 2: /text has the wrong type of value (number)",
		"{}\n{\"box\": [1, 2]}":       "line 2: /box: a box is [x1, y1, x2, y2]",
		"{}\n\"text\"":                "line 2: a row must be a JSON object",
		"{}\n{\"text\": \"caf\xe9\"}": "line 2: not valid JSON: invalid UTF-8",
	} {
		path := write(t, content)
		_, err := Read[sample](path)
		assert.ErrorContains(t, err, path+", "+message)
	}
}
