package audit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/settings"
)

// Sources are where the export's settings may come from.
type Sources struct {
	ManagedDir, PolicyDir string
	Flag                  bool // bdsl serve --audit
	OnDemand              bool // a hook started the daemon, so a repository may have set its environment
}

// A config is an export that is switched on.
type config struct {
	variables map[string]string
	managed   bool
	direct    bool // a proxy that the environment names would be a way to redirect it
}

// read returns nil if the export is off. Its variables all come from one place, or else the
// headers meant for one receiver could go to the address of another.
func (s Sources) read() (*config, error) {
	managed, err := settings.Read(s.ManagedDir, "")
	if err != nil {
		return nil, err
	} else if managed.Daemon.Audit {
		return &config{variables: managed.Daemon.OTel, managed: true, direct: true}, nil
	}
	own, err := settings.Read(s.PolicyDir, "")
	switch {
	case err != nil, !own.Daemon.Audit && !s.Flag:
		return nil, err
	case len(own.Daemon.OTel) > 0 || s.OnDemand:
		return &config{variables: own.Daemon.OTel, direct: s.OnDemand}, nil
	}
	return &config{variables: otelEnvironment()}, nil
}

func (c *config) equal(other *config) bool {
	return other != nil && c.managed == other.managed && maps.Equal(c.variables, other.variables)
}

// The names of the store's cursors. What went to a user's own receiver has yet to go to the organisation's.
const userCursor, managedCursor = "audit", "managed audit"

func (c *config) cursor() string {
	if c.managed {
		return managedCursor
	}
	return userCursor
}

func (c *config) exporterSetting(name string) string {
	return cmp.Or(c.variables["OTEL_EXPORTER_OTLP_LOGS_"+name], c.variables["OTEL_EXPORTER_OTLP_"+name])
}

// receiver returns the endpoint without the parts that may hold a credential.
// For one that is missing or mistyped, the SDK would send to whatever listens on localhost.
func (c *config) receiver() (string, error) {
	endpoint := c.exporterSetting("ENDPOINT")
	if endpoint == "" {
		return "", fmt.Errorf("there is no receiver; set OTEL_EXPORTER_OTLP_ENDPOINT under \"otel\" in %s", settings.File)
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return "", errors.New("the endpoint is not a URL such as https://HOST:4318")
	}
	return address.Scheme + "://" + address.Host, nil
}

func otelEnvironment() map[string]string {
	variables := map[string]string{}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(strings.ToUpper(name), settings.OTelPrefix) {
			variables[name] = value
		}
	}
	return variables
}

// setOTelEnvironment is how the SDK is given its standard settings, which it reads from nowhere else.
func setOTelEnvironment(variables map[string]string) (err error) {
	for name := range otelEnvironment() {
		err = errors.Join(err, os.Unsetenv(name))
	}
	for name, value := range variables {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}
