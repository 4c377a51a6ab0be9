package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/user"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploggrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/log"
	sdk "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/resource"
	"google.golang.org/grpc"
)

// A sender makes one request at a time, and says how it went. The SDK's own processors queue in memory and drop
// what fails, so this takes their place.
type sender struct {
	exporter sdk.Exporter
	logger   log.Logger
	batch    []sdk.Record
}

func newSender(ctx context.Context, c *config, version string) (_ *sender, err error) {
	if _, err := c.receiver(); err != nil {
		return nil, err
	}
	defer func(usual map[string]string) { _ = setOTelEnvironment(usual) }(otelEnvironment()) // they were there before
	if err := setOTelEnvironment(c.variables); err != nil {
		return nil, err
	}
	// The SDK reports a bad setting aside, and carries on without it.
	var unusable error
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		text, _, _ := strings.Cut(err.Error(), " value ") // which may be a credential
		unusable = cmp.Or(unusable, errors.New(text))
	}))
	s := &sender{}
	if s.exporter, err = newExporter(ctx, c); err != nil {
		return nil, err
	}
	s.logger = sdk.NewLoggerProvider(sdk.WithResource(origin(c, version)), sdk.WithProcessor(s)).Logger("bdsl")
	if unusable != nil {
		return nil, errors.Join(unusable, s.Shutdown(ctx))
	}
	return s, nil
}

// newExporter turns the SDK's retries off, since they would hide an outage for a minute.
func newExporter(ctx context.Context, c *config) (sdk.Exporter, error) {
	switch protocol := c.exporterSetting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlploghttp.New(ctx, otlploghttp.WithRetry(otlploghttp.RetryConfig{}), otlploghttp.WithProxy(c.proxy))
	case "grpc":
		var dialing []grpc.DialOption
		if c.direct {
			dialing = append(dialing, grpc.WithNoProxy())
		}
		return otlploggrpc.New(ctx, otlploggrpc.WithRetry(otlploggrpc.RetryConfig{}), otlploggrpc.WithDialOption(dialing...))
	default:
		return nil, fmt.Errorf("the protocol must be http/protobuf or grpc, not %q", protocol)
	}
}

// proxy sees every request, and so can also refuse a redirect that drops the records: a login page's 200 would pass for a receipt.
func (c *config) proxy(request *http.Request) (*url.URL, error) {
	if request.Method != http.MethodPost {
		return nil, errors.New("the receiver redirects to a page")
	} else if c.direct {
		return nil, nil
	}
	return http.ProxyFromEnvironment(request)
}

// origin comes before any attributes of the same names in OTEL_RESOURCE_ATTRIBUTES.
func origin(c *config, version string) *resource.Resource {
	machine, _ := os.Hostname()
	account := fmt.Sprint(os.Getuid())
	if current, err := user.Current(); err == nil {
		account = current.Username
	}
	return resource.NewSchemaless(texts(
		"service.name", cmp.Or(c.variables["OTEL_SERVICE_NAME"], "bdsl"), "service.version", version, "host.name", machine, "user.name", account,
	)...)
}

// texts makes attributes of names and values in turn, and leaves out the empty. Protobuf refuses all but UTF-8.
func texts(pairs ...string) (attributes []attribute.KeyValue) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if pairs[1] != "" {
			attributes = append(attributes, attribute.String(pairs[0], strings.ToValidUTF8(pairs[1], "\uFFFD")))
		}
	}
	return attributes
}

func (s *sender) send(ctx context.Context, entries ...log.Record) error {
	s.batch = nil
	for _, entry := range entries {
		s.logger.Emit(ctx, entry)
	}
	return s.exporter.Export(ctx, s.batch)
}

func (s *sender) OnEmit(_ context.Context, record *sdk.Record) error {
	s.batch = append(s.batch, record.Clone())
	return nil
}

func (*sender) Enabled(context.Context, sdk.EnabledParameters) bool { return true }
func (*sender) ForceFlush(context.Context) error                    { return nil }
func (s *sender) Shutdown(ctx context.Context) error                { return s.exporter.Shutdown(ctx) }
