package engine

// LimitBatch lowers what Batch returns. Call it before any model loads.
func (d *Device) LimitBatch(most int) {
	d.photos, d.captions = min(d.photos, most), min(d.captions, most)
}
