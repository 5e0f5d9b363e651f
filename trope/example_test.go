package trope_test

import (
	"fmt"

	"regioncap/engine/box"
	"regioncap/trope"
)

func Example() {
	caption := trope.Parse("A bird is standing on a branch.", trope.Options{Parts: 2})
	result := caption.Enrich([]trope.Region{
		{Label: "bird", Box: box.Box{X1: 40, Y1: 30, X2: 300, Y2: 260}, Score: 0.9},
		{Label: "head", Attribute: "red", Box: box.Box{X1: 50, Y1: 30, X2: 130, Y2: 100}, Score: 0.8},
		{Label: "beak", Attribute: "orange", Box: box.Box{X1: 40, Y1: 60, X2: 65, Y2: 80}, Score: 0.7},
	})
	fmt.Println(result.Caption)
	// Output: A bird with a red head and an orange beak is standing on a branch.
}
