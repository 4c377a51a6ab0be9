package pipe

import (
	"net"
	"time"
)

func dial(network, address string, deadline time.Time) (Connection, error) {
	return (&net.Dialer{Deadline: deadline}).Dial(network, address)
}
