package audit

import (
	"context"
	"errors"
	"regexp"
	"strconv"

	"go.opentelemetry.io/otel/log"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// deliver moves the cursor past each record that the receiver takes or rejects for good, and stops at any other failure.
func (e *Exporter) deliver(ctx context.Context, records []*engine.Record, entries []log.Record) error {
	err := e.sender.send(ctx, entries...)
	if refusesContent(err) && len(records) > 1 {
		half := len(records) / 2
		if err := e.deliver(ctx, records[:half], entries[:half]); err != nil {
			return err
		}
		return e.deliver(ctx, records[half:], entries[half:])
	}
	if refusesContent(err) {
		// A receiver that refuses this too is refusing everything, and to skip on would lose it all.
		if e.sender.send(ctx, rejection(records[0])) != nil {
			return err
		}
		err = e.sender.send(ctx, entries...) // it may only just have been mended
	}
	last := records[len(records)-1].Seq
	rejected, partial := partlyRejected(err)
	switch {
	case refusesContent(err):
		rejected = 1
	case err != nil && !partial:
		return err
	}
	if rejected > 0 {
		e.noteRejected(rejected, records[0].Seq, last, err)
	}
	e.advance(last, len(records))
	return nil
}

// refusesContent reports whether the receiver may be objecting to what a request holds, or to its size.
// Firewalls say 403 to commands that look like attacks. The SDK gives an HTTP status only as text.
func refusesContent(err error) bool {
	if err == nil {
		return false
	}
	var answer interface{ GRPCStatus() *status.Status }
	if !errors.As(err, &answer) {
		return find(`^failed to send logs to \S+ (400|403|413|422)\b`, err) != ""
	}
	for _, detail := range answer.GRPCStatus().Details() {
		if _, throttled := detail.(*errdetails.RetryInfo); throttled {
			return false
		}
	}
	code := answer.GRPCStatus().Code()
	return code == codes.InvalidArgument || code == codes.ResourceExhausted
}

// partlyRejected reads a partial success, which OTLP forbids sending again.
func partlyRejected(err error) (count int, partial bool) {
	if err == nil {
		return 0, false
	}
	count, unreadable := strconv.Atoi(find(`(?s)^OTLP partial success: .*\((\d+) logs rejected\)$`, err))
	return count, unreadable == nil
}

// find compiles its pattern only after a failure, so that no start pays for it.
func find(pattern string, err error) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(err.Error()); match != nil {
		return match[1]
	}
	return ""
}
