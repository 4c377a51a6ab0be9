package relay

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Remedy returns the sentence that gives a stop's number and the command that ends it, as far as it has them.
func Remedy(call *wire.Event, reply *wire.Reply) string {
	name := nameOf(call, reply)
	switch {
	case name == "":
		return ""
	case reply.Lift == wire.LiftAlways:
		return fmt.Sprintf("Stop %s: to allow such calls, the user runs `bdsl allow %[1]s`.", name)
	case reply.Lift == wire.LiftOnce:
		return fmt.Sprintf("Stop %s: to allow it once, the user runs `bdsl feedback allow %[1]s`.", name)
	}
	return fmt.Sprintf("Stop %s.", name)
}

// inPlaceOfAsking is the remedy for a call that is stopped because its host cannot ask. Even a firm rule's ask has a yes.
func inPlaceOfAsking(call *wire.Event, reply *wire.Reply, answerable bool) string {
	const stopped = "It needs the user's approval, which cannot be asked for here, so it was not run."
	if !answerable || reply.Managed != nil {
		return strings.TrimSpace(stopped + " " + Remedy(call, reply))
	}
	name := strings.TrimRight(" "+nameOf(call, reply), " ") // without one, the commands take the latest stop
	ways := "once with `bdsl feedback allow" + name + "`"
	if reply.Lift == wire.LiftAlways {
		ways += " or always with `bdsl allow" + name + "`"
	}
	return stopped + " Tell the user, who can allow it " + ways + ", in a terminal, or in the dashboard. After that, make the same call again."
}

// nameOf returns a stop's number or, while it waits in the inbox, an id that can be typed and taken for nothing else.
func nameOf(call *wire.Event, reply *wire.Reply) string {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	id := strings.ToLower(call.ID)
	switch {
	case reply.Number != 0:
		return strconv.FormatInt(reply.Number, 10)
	case reply.Lift != "" && strings.IndexAny(id, letters) == 0 && strings.Trim(id, letters+"0123456789_-") == "":
		return call.ID
	}
	return ""
}
