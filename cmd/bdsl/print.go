package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/lang"
)

func printDiagnostics(found lang.Diagnostics) {
	if len(found) > 0 {
		fmt.Fprintln(os.Stderr, found.String())
	}
}

func printJSON(v any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// show prints a value as JSON, or else its text.
func show(value any, text func() string, asJSON bool) error {
	if asJSON {
		return printJSON(value)
	}
	_, err := io.WriteString(os.Stdout, text())
	return err
}

func warn(text string) { fmt.Fprintln(os.Stderr, "bdsl:", safetext.Line(text)) }
