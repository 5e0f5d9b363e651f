package optable

import (
	"cmp"
	"math"

	"regioncap/cgo"
)

type roiAlign struct {
	Boxes      int    `word:"boxes" min:"0"`
	Channels   int    `word:"channels"`
	Height     int    `word:"height" max:"32767"` // of the map
	Width      int    `word:"width" max:"32767"`
	Images     int    `word:"images"`
	Bins       int    `word:"bins" max:"32767"`        // along each side of a box
	BinsAcross int    `word:"bins_across" max:"32767"` // if that differs
	Samples    int    `word:"samples" min:"0" max:"64"`
	Aligned    bool   `word:"aligned"`
	Layout     string `word:"layout" of:"whole, wild"` // every box is the whole map, or one of wildBoxes
}

// pixelsPerCell relates the boxes to the map.
const pixelsPerCell = 16

// wildBoxes are in cells.
var wildBoxes = [][4]float64{
	{0, 0, 1e6, 1e6}, {-1e6, -1e6, 1e6, 1e6}, {0, 0, 1e30, 1e30}, {50, 50, 60, 60}, {-9, -9, -3, -3}, {-3.1, -2.3, 4.2, 3.4},
	{4.1, 5.2, 20.3, 21.7}, {5.3, 6.1, 1.2, 2.4}, {2.2, 3.3, 2.2, 3.3}, {1.1, 1.2, 1.3, 1.4}, {1, math.NaN(), 3, 4}, {0, 0, math.Inf(1), 4},
}

func (s *roiAlign) boxes(t *trial) fill {
	detections := t.detections(max(s.Boxes, 1))
	return func(row int, box []float64) {
		detections(row, box)
		for i := range box {
			cells := float64([]int{s.Width, s.Height}[i%2])
			switch s.Layout {
			case "whole":
				box[i] = float64(i/2) * cells
			case "wild":
				box[i] = wildBoxes[row%len(wildBoxes)][i]
			default:
				box[i] *= cells / photoSides[i%2]
			}
			box[i] *= pixelsPerCell
		}
	}
}

// samples returns where a bin's samples on the map lie along one axis, and how many it has in all.
func (s *roiAlign) samples(from, to float64, bin, bins, cells int) (places []float64, count int) {
	from, to = from/pixelsPerCell, to/pixelsPerCell
	if near := max(math.Abs(from), math.Abs(to)) <= 1<<24; !near {
		return nil, 0
	}
	size := max(to-from, 1) / float64(bins)
	if s.Aligned {
		from, size = from-0.5, (to-from)/float64(bins)
	}
	count = cmp.Or(s.Samples, int(math.Ceil(size)))
	for i := range count {
		if place := from + size*(float64(bin)+(float64(i)+0.5)/float64(count)); place >= -1 && place <= float64(cells) {
			places = append(places, min(max(place, 0), float64(cells-1)))
		}
	}
	return places, count
}

func (s *roiAlign) build(t *trial) {
	down, across, cells := s.Bins, cmp.Or(s.BinsAcross, s.Bins), s.Height*s.Width
	features := t.input("features", t.activations, s.Images*cells, s.Channels, t.normal(1))
	boxes := t.input("boxes", cgo.Float32, s.Boxes, 4, s.boxes(t))
	images := t.optional(s.Images > 1, "images", cgo.Int32, s.Boxes, 1, t.below(s.Images))
	// A place on the map is a float32, whose error grows with the map.
	allowed := noise[cgo.Float32] * max(float64(max(s.Height, s.Width))/16, 1)
	out := t.output("out", t.activations, s.Boxes*down*across, s.Channels, allowed, func(row int, values, _ []float64) {
		box, first := boxes.row(row/(down*across)), int(images.at(row/(down*across), 0, 0))*cells
		ys, high := s.samples(box[1], box[3], row/across%down, down, s.Height)
		xs, wide := s.samples(box[0], box[2], row%across, across, s.Width)
		for _, y := range ys {
			for _, x := range xs {
				for corner := range 4 {
					cellY, cellX := int(y)+corner/2, int(x)+corner%2
					weight := (1 - math.Abs(y-float64(cellY))) * (1 - math.Abs(x-float64(cellX))) / float64(high*wide)
					for i, value := range features.row(first + min(cellY, s.Height-1)*s.Width + min(cellX, s.Width-1)) {
						values[i] += weight * value
					}
				}
			}
		}
	})
	vary(features, boxes, images, out)
	out.batch = down * across
	setOp(t, func() cgo.RoIAlign {
		return cgo.RoIAlign{
			Features: features.tensor, Boxes: boxes.tensor, Images: images.inPlan(), Out: out.tensor,
			Height: int32(s.Height), Width: int32(s.Width), OutHeight: int32(down), OutWidth: int32(across),
			Samples: int32(s.Samples), Scale: 1.0 / pixelsPerCell, Aligned: s.Aligned,
		}
	})
}
