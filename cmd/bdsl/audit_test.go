package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	collector "go.opentelemetry.io/proto/otlp/collector/logs/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/store"
)

// The commands with which scripts drive OTLP receivers, each of which has a NAME:
//
//	receiver NAME start        listens on loopback, for HTTP and gRPC, at one port for the whole script; sets $NAME and $NAME_ADDRESS
//	receiver NAME stop         hangs up on everyone, but keeps its port, which another test might take
//	receiver NAME stop-at N    stops once it has N records, without answering the request that brought the last
//	receiver NAME answer HOW [TEXT]
//	                           for requests that hold TEXT: ok, an HTTP status, partial, redirect or never
//	receiver NAME got N        waits for N distinct records, wants no more, and prints each on a line
//	receiver NAME repeats      prints how many records came again
//	expand FROM TO             copies a file, with its variables expanded
//	calls N SESSION            writes as many calls to calls.jsonl
//	await-empty-log            waits until every record in $BDSL_STATE has expired
func init() {
	var receivers sync.Map
	scriptCommands["receiver"] = func(ts *testscript.TestScript, _ bool, args []string) {
		found, known := receivers.LoadOrStore(ts.MkAbs(args[0]), &receiver{how: "ok", seen: map[string]bool{}})
		r := found.(*receiver)
		if !known {
			r.listen()
			ts.Defer(func() { _ = r.server.Config.Close() })
		}
		r.command(ts, args[0], args[1], append(args[2:], "", ""))
	}
	scriptCommands["expand"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(atomicfile.Write(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
	}
	scriptCommands["calls"] = func(ts *testscript.TestScript, _ bool, args []string) {
		count, err := strconv.Atoi(args[0])
		var text []byte
		for i := range count {
			text = fmt.Appendf(text, `{"type":"call","session":"%s-%d","id":"%d","tool":"Bash","input":{"command":"ls %[2]d"}}`+"\n", args[1], i, i)
		}
		ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs("calls.jsonl"), text, 0o600)))
	}
	scriptCommands["await-empty-log"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		log, err := store.OpenReadOnly(ts.Getenv("BDSL_STATE"))
		ts.Check(err)
		defer log.Close()
		for deadline := time.Now().Add(patience); err == nil && time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
			_, err = log.Latest(store.Filter{})
		}
		if !errors.Is(err, store.ErrNoRecord) {
			ts.Fatalf("the log is not empty: %v", err)
		}
	}
}

type receiver struct {
	collector.UnimplementedLogsServiceServer

	mu        sync.Mutex
	server    *httptest.Server
	stopped   atomic.Bool
	how, text string
	stopAt    int
	seen      map[string]bool
	lines     []string
	repeats   int
}

func (r *receiver) command(ts *testscript.TestScript, name, verb string, args []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	count, _ := strconv.Atoi(args[0])
	switch verb {
	case "start":
		r.stopped.Store(false)
		ts.Setenv(name, r.server.URL)
		ts.Setenv(name+"_ADDRESS", r.server.Listener.Addr().String())
	case "stop":
		r.stop()
	case "stop-at":
		r.stopAt = count
	case "answer":
		r.how, r.text = args[0], args[1]
	case "repeats":
		fmt.Fprintln(ts.Stdout(), r.repeats)
	case "got":
		for deadline := time.Now().Add(patience); len(r.lines) < count && time.Now().Before(deadline); {
			r.mu.Unlock()
			time.Sleep(5 * time.Millisecond)
			r.mu.Lock()
		}
		if fmt.Fprintln(ts.Stdout(), strings.Join(r.lines, "\n")); len(r.lines) != count {
			ts.Fatalf("it has %d records", len(r.lines))
		}
	default:
		ts.Fatalf("a receiver cannot %s", verb)
	}
}

func (r *receiver) listen() {
	overGRPC, routes := grpc.NewServer(), http.NewServeMux()
	collector.RegisterLogsServiceServer(overGRPC, r)
	routes.Handle("POST /opentelemetry.proto.collector.logs.v1.LogsService/", overGRPC)
	routes.HandleFunc("POST /v1/logs", r.post)
	routes.HandleFunc("GET /login", func(http.ResponseWriter, *http.Request) {})
	r.server = httptest.NewUnstartedServer(routes)
	r.server.Config.Protocols = new(http.Protocols)
	r.server.Config.Protocols.SetHTTP1(true)
	r.server.Config.Protocols.SetUnencryptedHTTP2(true)
	r.server.Config.ConnState = func(conn net.Conn, _ http.ConnState) {
		if r.stopped.Load() {
			_ = conn.Close()
		}
	}
	r.server.Start()
}

func (r *receiver) stop() {
	r.stopped.Store(true)
	r.server.CloseClientConnections()
}

func (r *receiver) post(w http.ResponseWriter, request *http.Request) {
	var logs collector.ExportLogsServiceRequest
	if body, err := io.ReadAll(request.Body); err != nil || proto.Unmarshal(body, &logs) != nil {
		http.Error(w, "not OTLP", http.StatusUnsupportedMediaType)
		return
	}
	reply, how := r.take(request.Context(), &logs, "via=http team="+request.Header.Get("X-Team"))
	if code, err := strconv.Atoi(how); err == nil {
		http.Error(w, "not that", code)
	} else if how == "redirect" {
		http.Redirect(w, request, "/login", http.StatusFound)
	} else {
		body, _ := proto.Marshal(reply)
		w.Header().Set("Content-Type", "application/x-protobuf")
		_, _ = w.Write(body)
	}
}

func (r *receiver) Export(ctx context.Context, logs *collector.ExportLogsServiceRequest) (*collector.ExportLogsServiceResponse, error) {
	reply, how := r.take(ctx, logs, "via=grpc team="+strings.Join(metadata.ValueFromIncomingContext(ctx, "x-team"), ","))
	if how == "400" {
		return nil, status.Error(codes.InvalidArgument, "not that")
	}
	return reply, nil
}

// take keeps the records that are to be accepted, and returns how the request is to be answered.
func (r *receiver) take(ctx context.Context, logs *collector.ExportLogsServiceRequest, transport string) (reply *collector.ExportLogsServiceResponse, how string) {
	r.mu.Lock()
	lines, reply, how := describeLogs(logs, transport), &collector.ExportLogsServiceResponse{}, "ok"
	marked := func(line string) bool { return strings.Contains(line, r.text) }
	if slices.ContainsFunc(lines, marked) {
		how = r.how
	}
	if how == "partial" {
		all := len(lines)
		lines = slices.DeleteFunc(lines, marked)
		reply.PartialSuccess = &collector.ExportLogsPartialSuccess{RejectedLogRecords: int64(all - len(lines)), ErrorMessage: "not those"}
	} else if how != "ok" {
		lines = nil
	}
	r.keep(lines)
	if r.mu.Unlock(); how == "never" {
		<-ctx.Done()
	}
	return reply, how
}

func (r *receiver) keep(lines []string) {
	for _, line := range lines {
		_, uid, _ := strings.Cut(line, " log.record.uid=")
		if uid, _, _ = strings.Cut(uid, " "); r.seen[uid] {
			r.repeats++
		} else {
			r.seen[uid], r.lines = true, append(r.lines, line)
		}
		if len(r.lines) == r.stopAt {
			r.stopAt = 0
			r.stop()
			return
		}
	}
}

func describeLogs(logs *collector.ExportLogsServiceRequest, transport string) (lines []string) {
	for _, resource := range logs.GetResourceLogs() {
		for _, scope := range resource.GetScopeLogs() {
			for _, record := range scope.GetLogRecords() {
				line := fmt.Sprintf("%s %s %q", record.GetEventName(), record.GetSeverityText(), record.GetBody().GetStringValue())
				for _, pair := range slices.Concat(record.GetAttributes(), resource.GetResource().GetAttributes()) {
					line += " " + pair.GetKey() + "=" + describeValue(pair.GetValue())
				}
				lines = append(lines, line+" "+transport)
			}
		}
	}
	return lines
}

func describeValue(value *common.AnyValue) string {
	message := value.ProtoReflect()
	return message.Get(message.WhichOneof(message.Descriptor().Oneofs().Get(0))).String()
}
