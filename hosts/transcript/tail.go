package transcript

import (
	"bufio"
	"bytes"
	"iter"
	"os"
	"slices"
)

// How much of a transcript's end a hook reads, in bytes, while a call waits and when the agent has stopped.
const (
	ShortTail int64 = 64 << 10
	LongTail  int64 = 16 << 20
)

// LastLines yields the lines in the last bytes of a file, latest first, and none if it cannot be read.
func LastLines(path string, size int64) iter.Seq[[]byte] {
	lines := bytes.Split(part(path, func(end int64) (int64, int64) { return end - size, end }), []byte("\n"))
	slices.Reverse(lines)
	return slices.Values(lines)
}

// FirstLine returns as much of a file's first line as any header takes, and nothing if it cannot be read.
func FirstLine(path string) []byte {
	line, _, _ := bytes.Cut(Part(path, 0, 256<<10), []byte("\n"))
	return line
}

// Part returns as much as it can of the bytes of a file between two offsets.
func Part(path string, from, to int) []byte {
	return part(path, func(int64) (int64, int64) { return int64(from), int64(to) })
}

// Lines yields a file's lines from the first, and none if it cannot be read.
func Lines(path string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, _ := openRegular(path)
		if file == nil {
			return
		}
		defer func() { _ = file.Close() }()
		for lines := bufio.NewReader(file); ; {
			if line, err := lines.ReadBytes('\n'); !yield(line) || err != nil {
				return
			}
		}
	}
}

// openRegular returns nil for anything else, since opening a pipe would wait for ever.
func openRegular(path string) (file *os.File, size int64) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		file, _ = os.Open(path)
		size = info.Size()
	}
	return file, size
}

func part(path string, bounds func(size int64) (from, to int64)) []byte {
	file, size := openRegular(path)
	if file == nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	from, to := bounds(size)
	from = max(from, 0)
	text := make([]byte, max(min(to, size)-from, 0))
	n, _ := file.ReadAt(text, from)
	return text[:n]
}
