package transcript

import (
	"bufio"
	"bytes"
	"iter"
	"os"
)

// How much of a transcript's end a hook reads, in bytes, while a call waits and when the agent has stopped.
const (
	ShortTail int64 = 64 << 10
	LongTail  int64 = 16 << 20
)

// LastLines yields the lines in the last bytes of a file, latest first, and none if it cannot be read.
// Most callers stop after a few, so it reads in blocks that start small.
func LastLines(path string, size int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, end := openRegular(path)
		if file == nil {
			return
		}
		defer func() { _ = file.Close() }()
		var rest []byte // a line whose start is yet to be read
		for first, block := max(end-size, 0), int64(4<<10); end > first; block *= 2 {
			from := max(end-block, first)
			rest, end = append(between(file, from, end, len(rest)), rest...), from
			for at := bytes.LastIndexByte(rest, '\n'); at >= 0; at = bytes.LastIndexByte(rest, '\n') {
				if !yield(rest[at+1:]) {
					return
				}
				rest = rest[:at]
			}
		}
		yield(rest)
	}
}

// FirstLine returns as much of a file's first line as any header takes, and nothing if it cannot be read.
func FirstLine(path string) []byte {
	line, _, _ := bytes.Cut(Part(path, 0, 256<<10), []byte("\n"))
	return line
}

// Part returns as much as it can of the bytes of a file between two offsets.
func Part(path string, from, to int) []byte {
	file, size := openRegular(path)
	if file == nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	return between(file, max(int64(from), 0), min(int64(to), size), 0)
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

// between leaves room for so many more bytes.
func between(file *os.File, from, to int64, room int) []byte {
	length := int(max(to-from, 0))
	text := make([]byte, length, length+room)
	n, _ := file.ReadAt(text, from)
	return text[:n]
}
