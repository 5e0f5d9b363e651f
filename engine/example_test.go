package engine_test

import (
	"fmt"
	"log"

	"regioncap/engine"
	"regioncap/engine/box"
)

func Example_kernels() {
	device, err := engine.Open("cpu", 0, engine.Float32)
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()

	boxes := []box.Box{{X2: 4, Y2: 4}, {X2: 4, Y2: 3}, {X1: 3, X2: 4, Y2: 4}}
	fmt.Println(device.IoU(boxes[:1], boxes))
	fmt.Println(device.NMS(boxes, []float32{0.8, 0.9, 0.7}, nil, 0.5, 100))

	features := []float32{1, 2, 3, 4} // 2 by 2 cells of one channel
	pool := engine.Pooling{Height: 2, Width: 2, OutHeight: 1, OutWidth: 2, Scale: 0.5, Aligned: true}
	fmt.Println(device.RoIAlign(features, 1, boxes[:1], nil, pool))

	queries, keys, values := []float32{0, 0, 0, 0}, []float32{1, 0, 0, 1}, []float32{10, 20, 30, 40}
	attended, err := device.Attention(queries, keys, values, engine.Heads{Size: 2, Count: 1, Causal: true})
	fmt.Printf("%.1f %v\n", attended, err)
	// Output:
	// [1 0.75 0.25] <nil>
	// [1 2] <nil>
	// [2 3] <nil>
	// [10.0 20.0 20.0 30.0] <nil>
}
