package transcript

import (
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
	lines := bytes.Split(part(path, -size), []byte("\n"))
	slices.Reverse(lines)
	return slices.Values(lines)
}

// FirstLine returns as much of a file's first line as any header takes, and nothing if it cannot be read.
func FirstLine(path string) []byte {
	line, _, _ := bytes.Cut(part(path, 256<<10), []byte("\n"))
	return line
}

// part returns so many bytes from the start of a file or, if size is negative, from its end.
func part(path string, size int64) []byte {
	// Opening a pipe would wait for ever.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	text, at := make([]byte, min(max(size, -size), info.Size())), int64(0)
	if size < 0 {
		at = info.Size() - int64(len(text))
	}
	n, _ := file.ReadAt(text, at)
	return text[:n]
}
