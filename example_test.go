package bdsl_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/bdsl-lang/bdsl"
)

func Example() {
	engine, err := bdsl.Load("") // or a folder of .bdsl files
	if err != nil {
		log.Fatal(err)
	}
	for _, command := range []string{"go test ./...", "git push --force"} {
		reply, _ := engine.Handle(&bdsl.Event{Type: "call", Session: "s1", Tool: "Bash", Input: map[string]any{"command": command}})
		fmt.Println(command, "→", reply.Action)
	}
	// Output:
	// go test ./... → proceed
	// git push --force → ask
}

// An engine learns how a failure turned out, and a later one starts from its evidence.
func ExampleEngine_Export() {
	failure := &bdsl.Event{Type: "decide", Decision: "failure", ID: "job-7", Input: map[string]any{"service": "billing", "error": "timeout"}}
	engine := must(bdsl.Load("examples/retry-or-page"))
	fmt.Println(must(engine.Handle(failure)).Action)
	must(engine.Handle(&bdsl.Event{Type: "answer", ID: "job-7", Outcome: "bug"}))
	must(engine.Handle(&bdsl.Event{Type: "answer", ID: "job-7", Amount: new(90.0)}))

	var evidence bytes.Buffer
	if err := engine.Export(&evidence); err != nil {
		log.Fatal(err)
	}
	later := must(bdsl.Load("examples/retry-or-page"))
	for range 2 {
		fmt.Println(must(later.Import(bytes.NewReader(evidence.Bytes()))), "imported")
	}
	why := must(later.Explain(failure))
	fmt.Println(why.Reply.Action, why.Reply.Amounts)
	// Output:
	// retry
	// 2 imported
	// 0 imported
	// page map[minutes-lost:60]
}

// An explanation knows the session so far, and leaves it as it was.
func ExampleEngine_Explain() {
	engine := must(bdsl.Load(""))
	build := func(id string) *bdsl.Event {
		return &bdsl.Event{Type: "call", Session: "s1", ID: id, Tool: "Bash", Input: map[string]any{"command": "make"}}
	}
	for _, id := range []string{"1", "2", "3"} {
		why := must(engine.Explain(build(id)))
		fmt.Println(why.Reply.Features.Get("recent-identical-call-count"), why.Reply.Action, must(engine.Handle(build(id))).Action)
		must(engine.Handle(&bdsl.Event{Type: "result", Session: "s1", ID: id, Output: "Nothing to be done."}))
	}
	// Output:
	// ident-0 proceed proceed
	// ident-1 proceed proceed
	// ident-2 block block
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
