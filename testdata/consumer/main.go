// Command consumer stands for a user's program. Its arguments are a captioner, a detector and a photo.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"regioncap"
)

func main() {
	ctx := context.Background()
	engine, err := regioncap.Open(ctx, regioncap.Options{Captioner: os.Args[1], Detector: os.Args[2], Precision: regioncap.Float32})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	caption, err := engine.Caption(ctx, regioncap.File(os.Args[3]), regioncap.CaptionOptions{Parts: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(caption.Text)
}
