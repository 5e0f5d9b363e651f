package regioncap

// Lazy is Bytes for contents that read fetches only when the photo's turn comes, so that waiting calls hold no memory.
func Lazy(read func() ([]byte, error)) Image { return Image{read: read} }
