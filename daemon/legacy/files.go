package legacy

import (
	"bytes"
	"fmt"

	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Recognises reports whether text is the reference's log, or a file of counts.
func Recognises(text []byte) bool { return isLog(text) || bytes.Contains(text, []byte(`"ctx"`)) }

func isLog(text []byte) bool {
	return bytes.Contains(text, []byte(`"`+Schema+`"`)) && bytes.Contains(text, []byte(`"event"`))
}

// Read returns the evidence in either kind of file, and how many lines of a log it could not read.
func Read(text []byte, p *policy.Policy, options CountsOptions) (evidence []engine.Evidence, skipped int, err error) {
	if !isLog(text) {
		evidence, err = ReadCounts(text, p, options)
	} else if evidence, skipped = ReadObservations(text, p); skipped > 0 && len(evidence) == 0 {
		err = fmt.Errorf("it holds no evidence, and %d of its lines are not %s events", skipped, Schema)
	}
	return evidence, skipped, err
}
