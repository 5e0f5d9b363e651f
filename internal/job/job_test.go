package job

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/internal/dataset"
)

func put(tb testing.TB, name, text string) {
	tb.Helper()
	require.NoError(tb, os.MkdirAll(filepath.Dir(name), 0o777))
	require.NoError(tb, os.WriteFile(name, []byte(text), 0o666))
}

func get(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(name)
	require.NoError(tb, err)
	return string(data)
}

// inFolderWith moves to a new folder of "photos" that each hold their own caption.
func inFolderWith(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		put(t, name, "Shows "+name+".")
	}
}

func captionResult(name, caption string) (Result, error) {
	record, err := json.Marshal(map[string]any{"file_name": name, "caption": caption, "score": 0.5, "parts": []any{
		map[string]any{"object": "bird", "label": "<wing>", "attributes": []string{"red"}, "box": []int{1, 2, 3, 4}},
	}})
	return Result{Record: record, Text: name + "\n", Caption: caption}, err
}

// trivialWork takes a photo's contents for its caption, and fails on an empty one.
func trivialWork() Work {
	return Work{
		Window: 8,
		Do: func(_ context.Context, item dataset.Item) (Result, error) {
			data, err := item.Read()
			if err != nil || len(data) == 0 {
				return Result{}, errors.Join(err, errors.New("empty"))
			}
			return captionResult(item.Name, string(data))
		},
		Fail: func(item dataset.Item, reason string) json.RawMessage {
			record, _ := json.Marshal(heading{item.Name, reason})
			return record
		},
		Observe: func(dataset.Item, Result, Tally) error { return nil },
	}
}

func runWith(ctx context.Context, options Options, work Work, paths ...string) (Tally, error) {
	j, err := Open(options)
	if err != nil {
		return Tally{}, err
	}
	tally, err := j.Run(ctx, dataset.Unpack(dataset.Walk(dataset.Given(paths), nil)), work)
	return tally, errors.Join(err, j.Close())
}

// run returns the photos that it worked on.
func run(t *testing.T, options Options, paths ...string) (worked []string) {
	t.Helper()
	work := trivialWork()
	work.Observe = func(item dataset.Item, _ Result, _ Tally) error {
		worked = append(worked, item.Name)
		return nil
	}
	_, err := runWith(t.Context(), options, work, paths...)
	require.NoError(t, err)
	return worked
}

func refusal(t *testing.T, options Options) error {
	_, err := runWith(t.Context(), options, trivialWork(), "p")
	return err
}

// namesIn reads an output back.
func namesIn(t *testing.T, output string) (names []string) {
	t.Helper()
	var rows []row
	switch text := get(t, output); filepath.Ext(output) {
	case ".txt":
		return strings.Fields(text)
	case ".csv":
		table, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		require.NoError(t, err)
		for _, cells := range table[1:] {
			names = append(names, cells[0])
		}
	case ".parquet":
		var err error
		rows, err = parquet.ReadFile[row](output)
		require.NoError(t, err)
	case ".json":
		require.NoError(t, json.Unmarshal([]byte(text), &rows))
	default:
		lines := strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", ",")
		require.NoError(t, json.Unmarshal([]byte("["+lines+"]"), &rows))
	}
	for _, r := range rows {
		names = append(names, r.FileName)
	}
	return names
}

var outputs = []string{"out.jsonl", "out.txt", "out.json", "out.csv", "out.parquet", "p/metadata.jsonl"}

func TestASecondRunDoesOnlyNewAndFailedPhotos(t *testing.T) {
	for _, output := range outputs {
		t.Run(output, func(t *testing.T) {
			inFolderWith(t, "p/a.jpg", "p/c.jpg")
			put(t, "p/b.jpg", "")
			options := Options{Output: output}
			assert.Len(t, run(t, options, "p"), 3)
			put(t, "p/b.jpg", "Mended.")
			put(t, "p/d.jpg", "New.")
			assert.Equal(t, []string{"b.jpg", "d.jpg"}, run(t, options, "p"))
			assert.Empty(t, run(t, options, "p"))
			assert.Equal(t, []string{"a.jpg", "c.jpg", "b.jpg", "d.jpg"}, namesIn(t, output))

			require.NoError(t, os.Remove(output))
			options.Settings = map[string]string{"--parts": "1"}
			assert.Len(t, run(t, options, "p"), 4, "deleting the output starts again")
		})
	}
}

func TestAnInterruptedRunLeavesAWholeOutput(t *testing.T) {
	inFolderWith(t, "p/a.jpg", "p/b.jpg", "p/c.jpg")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	work := trivialWork()
	work.Observe = func(dataset.Item, Result, Tally) error {
		interrupt()
		return nil
	}
	_, err := runWith(ctx, Options{Output: "out.parquet"}, work, "p")
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []string{"a.jpg"}, namesIn(t, "out.parquet"))
	assert.Equal(t, []string{"b.jpg", "c.jpg"}, run(t, Options{Output: "out.parquet"}, "p"))
}

func TestALineTornAnywhereIsMended(t *testing.T) {
	inFolderWith(t, "p/a.jpg", "p/b.jpg")
	options := Options{Output: "out.jsonl"}
	run(t, options, "p")
	whole := get(t, "out.jsonl")
	first := strings.Index(whole, "\n")
	for _, size := range []int{1, first - 1, first, first + 1, first + 20, len(whole) - 2, len(whole) - 1} {
		put(t, "out.jsonl", whole[:size])
		run(t, options, "p")
		require.Equal(t, whole, get(t, "out.jsonl"), "cut at %d", size)
	}
}

func TestNothingOfAnyoneElsesIsLost(t *testing.T) {
	inFolderWith(t, "p/a.jpg", "mine.jsonl")
	assert.ErrorContains(t, refusal(t, Options{Output: "mine.jsonl"}), "--overwrite")
	assert.Equal(t, "Shows mine.jsonl.", get(t, "mine.jsonl"))
	assert.NoDirExists(t, ".mine.jsonl.regioncap")

	for output, want := range map[string]string{"out.csv": "has changed", "out.jsonl": "line 2: not a record"} {
		run(t, Options{Output: output}, "p")
		edited := get(t, output) + "a note\n"
		put(t, output, edited)
		assert.ErrorContains(t, refusal(t, Options{Output: output}), want)
		assert.Equal(t, edited, get(t, output))
		assert.Len(t, run(t, Options{Output: output, Overwrite: true}, "p"), 1)
		assert.Equal(t, []string{"a.jpg"}, namesIn(t, output))
	}
}

func TestOtherSettingsAndSecondRunsAreRefused(t *testing.T) {
	inFolderWith(t, "p/a.jpg")
	options := Options{Output: "out.jsonl", Settings: map[string]string{"--parts": "3"}}
	run(t, options, "p")
	assert.ErrorContains(t, refusal(t, Options{Output: "out.jsonl"}), `--parts was "3", and is now not set`)

	first, err := Open(options)
	require.NoError(t, err)
	options.Overwrite = true
	assert.ErrorIs(t, refusal(t, options), ErrBusy)
	require.NoError(t, first.Close())
	assert.Equal(t, []string{"a.jpg"}, namesIn(t, "out.jsonl"))
}

func TestFormatsHaveWhatTheirReadersNeed(t *testing.T) {
	inFolderWith(t, "p/000000000139.jpg", "p/sub/COCO_val2014_000000000139.jpg", "p/=cat.jpg")
	put(t, "p/bad.jpg", "")
	here, err := os.Getwd()
	require.NoError(t, err)
	for output, wants := range map[string][]string{
		"out.json":       {`{"image_id":139,`, `{"image_id":"=cat",`, `{"image_id":"sub/COCO_val2014_000000000139.jpg",`},
		"metadata.jsonl": {`{"file_name":"p/=cat.jpg","caption":"Shows p/=cat.jpg."`},
		"kohya.jsonl":    {fmt.Sprintf(`{"image_path":"%s/p/=cat.jpg","caption":"Shows p/=cat.jpg."}`, here)},
		"out.csv":        {"\n'=cat.jpg,Shows p/=cat.jpg.,,0.5000,", "\nbad.jpg,,,,,,empty\n"},
	} {
		run(t, Options{Output: output, Format: map[string]Format{"kohya.jsonl": Kohya}[output]}, "p")
		for _, want := range wants {
			assert.Contains(t, get(t, output), want)
		}
		assert.Equal(t, output == "out.csv", strings.Contains(get(t, output), "bad.jpg"), output)
	}
	run(t, Options{Output: "out.parquet"}, "p")
	rows, err := parquet.ReadFile[rowWithParts]("out.parquet")
	require.NoError(t, err)
	assert.Equal(t, []float32{1, 2, 3, 4}, rows[0].Parts[0].Box)
	assert.Equal(t, "empty", rows[2].Error)
}

func TestSidecarsKeepWhatSomeoneWroteUnlessTold(t *testing.T) {
	for existing, want := range map[Existing]string{
		"": "cat, indoors\r\n", Overwrite: "Shows p/a.jpg.\n", Append: "cat, indoors, Shows p/a.jpg.\n", Prepend: "Shows p/a.jpg. cat, indoors\n",
	} {
		inFolderWith(t, "p/a.jpg", "p/b.jpg")
		put(t, "p/a.txt", "cat, indoors\r\n")
		put(t, "p/b.txt", "")
		for range 2 {
			run(t, Options{Sidecars: Sidecars{Extension: ".txt", Home: "p", Existing: existing}}, "p")
			assert.Equal(t, want, get(t, "p/a.txt"))
			assert.Equal(t, "Shows p/b.jpg.\n", get(t, "p/b.txt"))
		}
		left, err := os.ReadDir("p")
		require.NoError(t, err)
		assert.Len(t, left, 4, "a finished job leaves no state")
	}
	assert.ErrorContains(t, refusal(t, Options{Sidecars: Sidecars{Extension: ".JPG", Existing: Overwrite}}), "for text")
}

func TestNoSidecarOverwritesAnotherOrLeavesItsFolder(t *testing.T) {
	inFolderWith(t, "in/x/a.jpg", "in/x/a.png", "in/y/a.jpg", "up.jpg")
	t.Chdir("in")
	var renamed sync.Map
	sidecars := Sidecars{Extension: ".txt", Dir: "out", Renamed: func(photo, sidecar string) { renamed.Store(photo, sidecar) }}
	run(t, Options{Sidecars: sidecars}, "x", "y", "../up.jpg")
	for sidecar, photo := range map[string]string{"a.txt": "in/x/a.jpg", "a.png.txt": "in/x/a.png", "y/a.txt": "in/y/a.jpg", "up.txt": "up.jpg"} {
		assert.Equal(t, "Shows "+photo+".\n", get(t, filepath.Join("out", sidecar)))
	}
	sidecar, _ := renamed.Load("a.png")
	assert.Equal(t, "out/a.png.txt", sidecar)

	for _, name := range []string{"../../a.jpg", "/etc/a.jpg"} {
		_, err := sidecars.assign(dataset.Item{Name: "s.tar/" + name, Member: &dataset.Member{Name: name}}, dataset.Names{})
		assert.ErrorContains(t, err, "leads out")
	}
}

func TestReportShowsNamesAndCaptionsAsText(t *testing.T) {
	photo, err := filepath.Abs("../../docs/demo.jpg")
	require.NoError(t, err)
	inFolderWith(t, "mine.html")
	_, err = NewReport("mine.html", false)
	require.ErrorContains(t, err, "--overwrite")
	for range 2 {
		report, err := NewReport("report.html", false)
		require.NoError(t, err)
		result, err := captionResult(`"><script>.jpg`, "<script>")
		require.NoError(t, err)
		require.NoError(t, errors.Join(report.Add(dataset.Item{Path: photo}, result), report.Write()))
	}
	page := get(t, "report.html")
	assert.NotContains(t, page, "<script")
	for _, want := range []string{"&lt;script&gt;", "red &lt;wing&gt;", `points="1,2 3,2 3,4 1,4"`, `href="data:image/jpeg;base64,`} {
		assert.Contains(t, page, want)
	}
}
