package sandbox

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// claims holds a UDP socket on each port that was given out, until the process ends.
// So no sandbox, in this process or another, takes the port of a server that is starting or stopped.
var claims sync.Map

// FreeAddress returns an unused loopback address. Its port is below the range
// that outgoing connections draw from, so none takes it before the server binds it.
func FreeAddress() (address string, err error) {
	for range 100 {
		address = fmt.Sprintf("127.0.0.1:%d", 12000+rand.IntN(18000))
		if err = claim(address); err == nil {
			return address, nil
		}
	}
	return "", fmt.Errorf("find a free port: %w", err)
}

func claim(address string) error {
	socket, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	claims.Store(address, socket)
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}
