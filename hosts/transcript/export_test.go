package transcript

import (
	"bufio"
	"io"
	"strings"

	"github.com/bdsl-lang/bdsl/inspect/replay"
)

const BatchSize = batchSize

var CheckEvent = checkEvent

// TextBatches reads text with no file, which is quicker to fuzz.
func TextBatches(hosts []Format, text string, yield func(replay.Batch) bool) {
	in := io.NopCloser(strings.NewReader(text))
	File{Path: "fuzz", formats: combine(hosts)}.textBatches(bufio.NewReader(in), in, yield)
}
