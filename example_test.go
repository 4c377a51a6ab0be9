package bdsl_test

import (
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
