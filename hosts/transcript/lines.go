package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bdsl-lang/bdsl/inspect/replay"
)

// MaxLine is the longest line that is read, in bytes.
const MaxLine = 256 << 20

const batchSize = 256 << 10

// batches yields the file's sessions, and returns false if yield did.
func (f File) batches(meter io.Writer, yield func(replay.Batch) bool) bool {
	if f.parts != nil {
		return yield(f.withParts(meter))
	}
	in, err := io.NopCloser(os.Stdin), f.err
	if err == nil && f.Path != standardInput {
		in, err = os.Open(f.Path)
	}
	if err != nil {
		return yield(replay.Failed(f.Problem(err)))
	}
	raw := bufio.NewReaderSize(io.TeeReader(in, meter), 64<<10)
	if startsWith(raw, databaseMagic) && f.Path != standardInput {
		_ = in.Close()
		return f.databaseBatches(yield)
	}
	return f.textBatches(raw, in, yield)
}

func startsWith(r *bufio.Reader, magic string) bool {
	start, _ := r.Peek(len(magic))
	return string(start) == magic
}

func (f File) textBatches(raw *bufio.Reader, in io.Closer, yield func(replay.Batch) bool) bool {
	lines, err := newLines(raw)
	if err == nil && lines.next() && !standsAlone(lines.text) {
		// A transcript's lines depend on each other, so one worker reads them all.
		return yield(func() ([]*replay.Session, []*replay.Problem) {
			defer in.Close()
			r := NewReader(f)
			for more := true; more; more = lines.next() {
				r.Read(lines.number, lines.text)
			}
			sessions, problems := r.Finish()
			return sessions, append(problems, lines.problems(f)...)
		})
	}
	defer in.Close()
	if err != nil {
		return yield(replay.Failed(f.Problem(err)))
	}
	for more := lines.text != nil; more; {
		var some []line
		for size := 0; more && size < batchSize; more = lines.next() {
			some = append(some, line{lines.number, slices.Clone(lines.text)})
			size += len(lines.text)
		}
		if !yield(func() ([]*replay.Session, []*replay.Problem) { return f.decodeSessions(some) }) {
			return false
		}
	}
	return yield(func() ([]*replay.Session, []*replay.Problem) { return nil, lines.problems(f) })
}

type line struct {
	number int
	text   []byte
}

// lines reads the lines that are not blank, from text that may be compressed.
type lines struct {
	line
	scanner *bufio.Scanner
}

func newLines(raw *bufio.Reader) (*lines, error) {
	var text io.Reader = raw
	if startsWith(raw, "\x1f\x8b") {
		var err error
		if text, err = gzip.NewReader(raw); err != nil {
			return nil, err
		}
	}
	scanner := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 64<<10), MaxLine)
	// The standard splitter would search a long line from its start after every read.
	searched := 0
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	return &lines{scanner: scanner}, nil
}

func (l *lines) next() bool {
	for l.scanner.Scan() {
		l.number++
		// Files joined by cat have byte-order marks in the middle.
		if l.text = bytes.TrimSpace(bytes.TrimPrefix(l.scanner.Bytes(), []byte("\ufeff"))); len(l.text) > 0 {
			return true
		}
	}
	l.text = nil
	return false
}

func (l *lines) problems(f File) []*replay.Problem {
	switch err := l.scanner.Err(); {
	case err == nil:
		return nil
	case errors.Is(err, bufio.ErrTooLong):
		return []*replay.Problem{{File: f.name(), Line: l.number + 1, Err: fmt.Errorf("the line is over the limit of %d MiB", MaxLine>>20)}}
	default:
		return []*replay.Problem{f.Problem(fmt.Errorf("cannot read past line %d: %w", l.number, err))}
	}
}
