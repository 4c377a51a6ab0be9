package saved

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/klauspost/compress/zstd"

	"github.com/bdsl-lang/bdsl/internal/parallel"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

const (
	hashSize  = sha256.Size
	chunkSize = 1 << 20
	smallSize = 4 << 10
	// seam is how much of a chunk is searched again with the next, for a secret that lies across the two.
	seam = 16 << 10
)

// None can fail with these options. Chunks are checked by their hashes.
var (
	packer = newPacker(zstd.WithWindowSize(chunkSize))
	// On a small file, building a Huffman table takes longer than all else, and saves a few hundred bytes.
	smallPacker = newPacker(zstd.WithWindowSize(smallSize), zstd.WithNoEntropyCompression(true))
	unpacker    = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*chunkSize))
		return d
	})
)

func newPacker(options ...zstd.EOption) func() *zstd.Encoder {
	return sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, slices.Concat([]zstd.EOption{zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false)}, options)...)
		return e
	})
}

func pack(chunk []byte) []byte {
	if len(chunk) <= smallSize {
		return smallPacker().EncodeAll(chunk, nil)
	}
	return packer().EncodeAll(chunk, nil)
}

// A copied entry is in memory, and ready to be stored.
type copied struct {
	Entry
	chunks [][]byte // compressed
	err    error
}

// copyAll reads the entries that a survey found.
func copyAll(ctx context.Context, entries []Entry, holdsSecret func(string) bool) []copied {
	var copies []copied
	for batch := range parallel.Map(slices.Chunk(entries, 16), func(entries []Entry) (batch []copied) {
		for _, e := range entries {
			c := copied{Entry: e}
			c.err = c.read(ctx, holdsSecret)
			batch = append(batch, c)
		}
		return batch
	}) {
		copies = append(copies, batch...)
	}
	return copies
}

func (c *copied) read(ctx context.Context, holdsSecret func(string) bool) error {
	if c.Mode.Type() == fs.ModeSymlink {
		target, err := os.Readlink(c.Path)
		c.content = []byte(target)
		return err
	} else if c.Mode.IsDir() || ctx.Err() != nil {
		return ctx.Err()
	}
	// It may have become a FIFO since it was looked at, and opening one would wait for a writer.
	file, err := os.OpenFile(c.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil {
		return err
	} else if !info.Mode().IsRegular() || info.Size() < c.Size {
		return fmt.Errorf("%s changed while it was being saved", c.Path)
	}
	buffer, searched := make([]byte, min(c.Size, chunkSize)), ""
	for left := c.Size; left > 0 && ctx.Err() == nil; left -= chunkSize {
		chunk := buffer[:min(left, chunkSize)]
		if _, err := io.ReadFull(file, chunk); err != nil {
			return fmt.Errorf("reading %s: %w", c.Path, err)
		}
		if holdsSecret != nil {
			if searched = searched[max(0, len(searched)-seam):] + string(chunk); holdsSecret(searched) {
				return policy.SecretError(c.Path)
			}
		}
		hash := sha256.Sum256(chunk)
		c.content, c.chunks = append(c.content, hash[:]...), append(c.chunks, pack(chunk))
	}
	return ctx.Err()
}
