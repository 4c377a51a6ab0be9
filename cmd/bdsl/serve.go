package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bdsl-lang/bdsl/daemon"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/heappace"
	"github.com/bdsl-lang/bdsl/store/fleet"
	"github.com/bdsl-lang/bdsl/store/local"
)

type serveCmd struct {
	Policy string `help:"Policy folder, laid over the shipped policy (BDSL_POLICY)." placeholder:"DIR"`
	stateFlag
	Listen string `help:"Address to serve; port 0 picks a free one (default 127.0.0.1:8787)." placeholder:"HOST:PORT"`
	JSON   bool   `help:"Log JSON lines, and print no greeting."`

	OnDemand bool `hidden:"" help:"A hook started it, and a newer one may replace it."`

	Retention period `group:"Privacy" default:"90d" help:"How long decisions are kept, such as 12h or 30d; 0 is for ever. Evidence always stays."`
	NoInputs  bool   `group:"Privacy" help:"Store no commands, prompts or other inputs."`

	Audit bool `group:"Audit" help:"Export decisions as OpenTelemetry logs, to where the OTEL_ variables or the settings say."`

	NoAuth    bool     `group:"Access" help:"Ask for no token. Only on loopback."`
	TLSCert   string   `group:"Access" name:"tls-cert" placeholder:"FILE" help:"Serve TLS with this PEM certificate."`
	TLSKey    string   `group:"Access" name:"tls-key" placeholder:"FILE" help:"The certificate's key."`
	Plaintext bool     `group:"Access" help:"Allow an address off loopback without TLS."`
	AllowHost []string `group:"Access" placeholder:"NAME" help:"A name by which clients reach this daemon."`

	Fleet         string        `group:"Fleet" env:"BDSL_FLEET" placeholder:"URL" help:"Pool evidence through this PostgreSQL database."`
	FleetName     string        `group:"Fleet" placeholder:"NAME" help:"What the other members see this one as."`
	FleetCap      float64       `group:"Fleet" default:"${fleet_cap}" help:"The most answers that one other member counts for in a context."`
	FleetInterval time.Duration `group:"Fleet" default:"${fleet_interval}" help:"Time between exchanges with the database."`
}

func (serveCmd) Help() string {
	return `The daemon writes its address and token to the state folder, where other commands and the adapters find them. It logs to standard error, and stops at Ctrl-C, SIGTERM or bdsl stop.

Examples:

    bdsl serve
    bdsl serve --policy ./policy --listen 127.0.0.1:0
    bdsl serve --fleet postgres://bdsl@db.example.net/bdsl`
}

func (c *serveCmd) Run() error {
	options, err := c.options()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the drain
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // a log that nobody reads any more is no reason to stop

	heappace.Start()
	d, err := daemon.Start(options)
	if refused, ok := errors.AsType[daemon.SettingError](err); ok {
		return usageError(refused)
	} else if errors.Is(err, local.ErrServed) {
		return fmt.Errorf("%w; bdsl status shows it, and bdsl stop stops it", err)
	} else if err != nil {
		return err
	}
	if err := noteServed(options); err != nil {
		options.Log.Error("cannot note these settings for a daemon that an adapter starts", "error", err)
	}
	options.Log.Info("serving", "address", d.Address(), "policy_dir", options.PolicyDir, "state_dir", options.StateDir)
	if !c.JSON {
		c.greet(d, options.StateDir)
	}
	if err = d.Serve(ctx); errors.Is(err, daemon.ErrRestart) {
		return runAgain(options.Program)
	}
	return err
}

// options lets credence-pi's variables stand in for flags that were not given.
func (c *serveCmd) options() (daemon.Options, error) {
	if !(c.FleetCap > 0) || c.FleetInterval <= 0 {
		return daemon.Options{}, usageError("--fleet-cap and --fleet-interval must be above 0")
	}
	if c.State == "" {
		return daemon.Options{}, usageError("--state needs a folder")
	}
	policy, err := filepath.Abs(cmp.Or(c.Policy, os.Getenv("BDSL_POLICY"), os.Getenv("CREDENCE_PI_BDSL_DIR"), dirs.Policy()))
	if err != nil {
		return daemon.Options{}, err
	}
	managed, err := filepath.Abs(dirs.Managed())
	if err != nil {
		return daemon.Options{}, err
	}
	state, err := filepath.Abs(c.State)
	var handler slog.Handler = slog.NewTextHandler(os.Stderr, nil)
	if c.JSON {
		handler = slog.NewJSONHandler(os.Stderr, nil)
	}
	listen := net.JoinHostPort(cmp.Or(os.Getenv("CREDENCE_PI_HOST"), "127.0.0.1"), cmp.Or(os.Getenv("CREDENCE_PI_PORT"), "8787"))
	return daemon.Options{
		PolicyDir: policy, ManagedDir: managed, StateDir: state, Retention: time.Duration(c.Retention), OmitInputs: c.NoInputs, Audit: c.Audit,
		Network: daemon.Network{
			Listen: cmp.Or(c.Listen, listen), NoAuth: c.NoAuth, TLSCert: c.TLSCert, TLSKey: c.TLSKey, Plaintext: c.Plaintext, Hosts: c.AllowHost,
		},
		Fleet:   fleet.Settings{URL: c.Fleet, Name: c.FleetName, Cap: c.FleetCap, Interval: c.FleetInterval},
		Version: version(), Program: ownProgram(), OnDemand: c.OnDemand, Log: slog.New(handler),
	}, err
}

// noteServed keeps a daemon that an adapter starts from storing what this one does not, or expiring what it keeps.
func noteServed(options daemon.Options) error {
	served := settings.Served{Policy: options.PolicyDir, Flags: []string{"--retention", options.Retention.String()}}
	if options.ManagedDir != dirs.SystemManaged() {
		served.Managed = options.ManagedDir
	}
	if options.OmitInputs {
		served.Flags = append(served.Flags, "--no-inputs")
	}
	return writeServed(options.StateDir, served)
}

func writeServed(state string, served settings.Served) error {
	text, err := json.Marshal(served)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(state, settings.ServedFile), text, 0o600)
}

func (c *serveCmd) greet(d *daemon.Daemon, state string) {
	link, flag := d.Link(), ""
	if othersCanRead(os.Stdout) {
		base, _, _ := strings.Cut(link, "/t/")
		link = linkWithoutToken(base, state)
	}
	if c.State != dirs.State() {
		flag = " --state " + shellWord(c.State)
	}
	fmt.Printf("\nDashboard: %s\nTry, in another terminal:\n\n    %s decide%s 'git push --force'\n\n", link, shellWord(os.Args[0]), flag)
}

func linkWithoutToken(base, state string) string {
	return base + "/t/TOKEN/ (TOKEN is in " + filepath.Join(state, "token") + ")"
}

// othersCanRead is true of a shared log file, and of the socket by which a service manager logs.
func othersCanRead(output *os.File) bool {
	info, err := output.Stat()
	return err != nil || info.Mode()&os.ModeSocket != 0 || info.Mode().IsRegular() && info.Mode().Perm()&0o044 != 0
}

func shellWord(text string) string {
	if quoted, err := syntax.Quote(text, syntax.LangBash); err == nil {
		return quoted
	}
	return text
}
