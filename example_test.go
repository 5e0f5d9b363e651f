package regioncap_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"regioncap"
)

func Example() {
	ctx := context.Background()
	engine, err := regioncap.Open(ctx, regioncap.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	caption, err := engine.Caption(ctx, regioncap.File("docs/demo.jpg"), regioncap.CaptionOptions{Parts: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(caption.Text)
}

// testEngine has tiny networks with random weights, so the examples show the form of results, not their sense.
func testEngine() *regioncap.Engine {
	engine, err := regioncap.Open(context.Background(), regioncap.Options{
		Captioner: "testdata/tiny-smolvlm", Detector: "testdata/tiny-owlvit", Precision: regioncap.Float32, Offline: true,
	})
	if err != nil {
		log.Fatal(err)
	}
	return engine
}

// Concurrent calls are merged into batches, so this is also the quickest way through many photos.
func ExampleEngine_Caption() {
	engine := testEngine()
	defer engine.Close()

	paths, _ := filepath.Glob("testdata/photos/*.png")
	captions := make([]regioncap.Caption, len(paths))
	calls, ctx := errgroup.WithContext(context.Background())
	calls.SetLimit(engine.Concurrency())
	for i, path := range paths {
		calls.Go(func() (err error) {
			captions[i], err = engine.Caption(ctx, regioncap.File(path), regioncap.CaptionOptions{MaxTokens: 2})
			return err
		})
	}
	if err := calls.Wait(); err != nil {
		log.Fatal(err)
	}
	for i, caption := range captions {
		fmt.Println(filepath.Base(paths[i]), caption.GeneratedTokens, caption.FinishReason)
	}
	// Output:
	// landscape.png 2 length
	// portrait.png 2 length
	// square.png 2 length
	// wide.png 2 length
}

func ExampleEngine_Stream() {
	engine := testEngine()
	defer engine.Close()

	upload, err := os.ReadFile("testdata/photos/square.png")
	if err != nil {
		log.Fatal(err)
	}
	shown, options := "", regioncap.CaptionOptions{Prompt: "What is this?", MaxTokens: 20}
	answer, err := engine.Stream(context.Background(), regioncap.Bytes(upload), options, func(piece string) { shown += piece })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(shown == answer.Text)
	// Output: true
}

// A photo is encoded once, for any number of questions.
func ExampleEngine_Refer() {
	engine, ctx := testEngine(), context.Background()
	defer engine.Close()

	photo, err := engine.Encode(ctx, regioncap.File("testdata/photos/landscape.png"))
	if err != nil {
		log.Fatal(err)
	}
	for _, box := range []regioncap.Box{{X2: 30, Y2: 40}, {X1: 30, X2: 60, Y2: 40}} {
		thing, err := engine.Refer(ctx, photo, regioncap.Target{Box: &box}, regioncap.ReferOptions{Labels: []string{"cup"}})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(thing.Label, *thing.Box)
	}
	// Output:
	// cup {0 0 30 40}
	// cup {30 0 60 40}
}
