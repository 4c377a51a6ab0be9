package wire

import "github.com/bdsl-lang/bdsl/internal/wire/caller"

// A Client is the process that sends an event.
type Client = caller.Client
