package main

import (
	"bufio"
	"context"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// The commands with which scripts play a credence-pi client:
//
//	listen           opens one more /signals stream, by the /t/TOKEN prefix
//	signal REGEXP    wants the next frame of every stream to be a signal that matches
func init() {
	var scripts sync.Map
	streamsOf := func(ts *testscript.TestScript) *[]*bufio.Reader {
		streams, _ := scripts.LoadOrStore(ts.Name()+ts.Getenv("ADDRESS"), new([]*bufio.Reader))
		return streams.(*[]*bufio.Reader)
	}
	scriptCommands["listen"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+ts.Getenv("ADDRESS")+"/t/"+ts.Getenv("TOKEN")+"/signals", nil)
		ts.Defer(cancel)
		ts.Check(err)
		response, err := http.DefaultClient.Do(request)
		ts.Check(err)
		ts.Defer(func() { _ = response.Body.Close() })
		*streamsOf(ts) = append(*streamsOf(ts), bufio.NewReader(response.Body))
	}
	scriptCommands["signal"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if len(*streamsOf(ts)) == 0 {
			ts.Fatalf("signal needs listen first")
		}
		for _, stream := range *streamsOf(ts) {
			frame := ":"
			for strings.HasPrefix(frame, ":") {
				line, _ := stream.ReadString('\n')
				blank, _ := stream.ReadString('\n')
				frame = line + blank
			}
			if !regexp.MustCompile(`^data: \{.*` + args[0] + `.*\}\n\n$`).MatchString(frame) {
				ts.Fatalf("the next frame is %q", frame)
			}
		}
	}
}
