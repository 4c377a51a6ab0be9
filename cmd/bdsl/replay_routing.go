package main

import (
	"fmt"
	"io"

	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/safetext"
)

func (c *replayCmd) printRouting(w io.Writer, routes replay.Routes, profile string) {
	fmt.Fprintf(w, "Prompts answered correctly, routed by policy %s and profile %s\n", c.policy.Hash, profile)
	if c.Split != "" {
		fmt.Fprintf(w, "Split by %s: each part is routed by beliefs trained on the others.\n", c.Split)
	} else {
		fmt.Fprintln(w, "The beliefs may have been trained on these very prompts; --split group holds them back.")
	}
	fmt.Fprintln(w, "\nSOURCE\tPROMPTS\tCHOSEN MODEL\tBEST MODEL\tWORST MODEL\tAPGR")
	for _, f := range routes.Figures() {
		apgr := "-"
		if f.APGR != nil {
			apgr = fmt.Sprintf("%.3f (%.3f to %.3f)", f.APGR.Value, f.APGR.Low, f.APGR.High)
		}
		fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%s\t%s\n", safetext.Line(f.Source), f.Prompts, shareText(f.Chosen), shareText(f.Best), shareText(f.Worst), apgr)
	}
}
