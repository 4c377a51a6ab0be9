package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCompanyExampleRequiresAllThree(t *testing.T) {
	s, err := Read("../../examples/company/managed", "pi")
	require.NoError(t, err)
	assert.True(t, s.Daemon.Audit && s.FailClosed)
	assert.NotEmpty(t, s.Daemon.OTel["OTEL_EXPORTER_OTLP_ENDPOINT"])
	assert.NotEmpty(t, s.Daemon.Fleet)
}

func TestBadDaemonSettings(t *testing.T) {
	for text, want := range map[string]string{
		`{"hosts": {"pi": {"audit": true}}}`: `in the section for pi: there is no setting "audit"`,
		`{"audit": "yes"}`:                   "audit cannot be a JSON string",
		`{"otel": {"HTTPS_PROXY": "x"}}`:     `otel takes only variables that begin with OTEL_, not "HTTPS_PROXY"`,
	} {
		_, err := parse([]byte(text), "pi")
		assert.EqualError(t, err, want)
	}
}
