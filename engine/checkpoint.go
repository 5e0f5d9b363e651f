package engine

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/nlpodyssey/safetensors"
	"golang.org/x/sys/unix"

	"regioncap/cgo"
	"regioncap/engine/pytorch"
)

// WeightsFile is the name of a checkpoint in a model's folder. A large one has an index of its shards instead.
const WeightsFile = "model.safetensors"

// Checkpoint is a model's tensors, mapped from its safetensors or PyTorch files.
type Checkpoint struct {
	path    string
	files   [][]byte
	tensors map[string]safetensors.TensorView
}

// stored is a tensor's elements on the host.
type stored struct {
	elements cgo.Type
	bytes    []byte
}

// OpenCheckpoint maps a file of weights, or the safetensors in a model's folder, until the device closes.
func (d *Device) OpenCheckpoint(path string) (*Checkpoint, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	dir, names := filepath.Dir(path), []string{filepath.Base(path)}
	if info.IsDir() {
		dir = path
		names, err = shardNames(dir)
	}
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{path: path, tensors: map[string]safetensors.TensorView{}}
	return c, d.use(func() error {
		d.files = append(d.files, c)
		for _, name := range names {
			file, read, failure := filepath.Join(dir, name), pytorch.Read, "cannot be read as a PyTorch checkpoint"
			if filepath.Ext(name) == filepath.Ext(WeightsFile) {
				read, failure = readSafetensors, "is not a whole safetensors file"
			}
			if err := c.add(file, read); err != nil {
				return fmt.Errorf("%s %s: %w", file, failure, err)
			}
		}
		return nil
	})
}

// ReadJSON decodes one of a model's settings files over the defaults in settings.
func ReadJSON(dir, name string, settings any) error {
	path := filepath.Join(dir, name)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, settings); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func shardNames(dir string) ([]string, error) {
	if _, err := os.Stat(filepath.Join(dir, WeightsFile)); !errors.Is(err, fs.ErrNotExist) {
		return []string{WeightsFile}, err
	}
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	err := ReadJSON(dir, WeightsFile+".index.json", &index)
	return slices.Compact(slices.Sorted(maps.Values(index.Shards))), err
}

func (c *Checkpoint) add(path string, read func([]byte) (pytorch.Tensors, error)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return errors.New("it is empty")
	}
	mapped, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	c.files = append(c.files, mapped)
	tensors, err := read(mapped)
	maps.Copy(c.tensors, tensors)
	return err
}

func readSafetensors(file []byte) (map[string]safetensors.TensorView, error) {
	contents, err := safetensors.Deserialize(file)
	if err != nil {
		return nil, err
	}
	tensors := map[string]safetensors.TensorView{}
	for _, tensor := range contents.Tensors() {
		tensors[tensor.Name] = tensor.TensorView
	}
	return tensors, nil
}

// Floats returns a tensor of the given shape, for a network that derives a weight from it.
func (c *Checkpoint) Floats(name string, shape ...int) ([]float32, error) {
	tensor, err := c.tensor(name, shape)
	return tensor.floats(), err
}

var storedTypes = map[safetensors.DType]cgo.Type{
	safetensors.F32: cgo.Float32, safetensors.BF16: cgo.BFloat16, safetensors.F16: cgo.Float16,
}

func (c *Checkpoint) tensor(name string, shape []int) (stored, error) {
	view, found := c.tensors[name]
	if !found {
		return stored{}, fmt.Errorf("the checkpoint in %s has no tensor %s", c.path, name)
	}
	if !slices.EqualFunc(view.Shape(), shape, func(has uint64, wants int) bool { return has == uint64(wants) }) {
		return stored{}, fmt.Errorf("tensor %s in %s has shape %v, but config.json calls for %v", name, c.path, view.Shape(), shape)
	}
	elements, supported := storedTypes[view.DType()]
	if !supported {
		return stored{}, fmt.Errorf("tensor %s in %s is %v, not F32, BF16 or F16", name, c.path, view.DType())
	}
	return stored{elements, view.Data()}, nil
}

// evict takes the pages that have been read out of the process's memory. They come back if they are read again.
func (c *Checkpoint) evict() {
	for _, mapped := range c.files {
		_ = unix.Madvise(mapped, unix.MADV_DONTNEED) // only advice
	}
}

func (c *Checkpoint) close() (err error) {
	for _, mapped := range c.files {
		err = errors.Join(err, unix.Munmap(mapped))
	}
	return err
}

func (s stored) floats() []float32 {
	values := make([]float32, len(s.bytes)/s.elements.Size())
	if s.elements == cgo.Float32 {
		copy(cgo.Bytes(values), s.bytes)
		return values
	}
	for i := range values {
		bits := uint32(binary.LittleEndian.Uint16(s.bytes[2*i:]))
		if s.elements == cgo.BFloat16 {
			values[i] = math.Float32frombits(bits << 16)
		} else { // the factor moves the exponent's bias from 15 to 127
			values[i] = math.Float32frombits(bits&0x8000<<16|bits&0x7fff<<13) * 0x1p112
		}
	}
	return values
}
