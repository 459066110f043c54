package resources

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/moorcd/moor/internal/rpc"
)

// promptWait is how long keys wait for a shell that prints nothing.
const promptWait = 3 * time.Second

// shell is a *tunnel.Shell.
type shell interface {
	Next() ([]byte, error)
	Type(keys string) error
	Resize(columns, rows uint16) error
	Close()
}

// session joins a user to one shell after another.
type session struct {
	input <-chan rpc.TerminalMessage
	send  func(*rpc.TerminalMessage) error
	// size is the last that the user has told.
	size rpc.TerminalMessage
	// used says that a shell has been sent keys. No other may then follow it.
	used bool
}

// run returns when the shell or ctx ends, and closes the shell.
func (s *session) run(ctx context.Context, sh shell) error {
	feeding, stop := context.WithCancel(ctx)
	// Keys wait for a sign of life, so that a shell which does not exist takes none.
	silent, prompted := context.WithTimeout(feeding, promptWait)
	var feeder sync.WaitGroup
	feeder.Go(func() {
		<-silent.Done()
		s.feed(feeding, sh)
	})
	defer feeder.Wait()
	defer prompted()
	defer stop()
	context.AfterFunc(feeding, sh.Close)
	var held []byte
	for {
		data, err := sh.Next()
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		prompted()
		var text string
		if text, held = wholeRunes(append(held, data...)); text == "" {
			continue
		}
		if err := s.send(&rpc.TerminalMessage{Operation: rpc.TerminalOutput, Data: text}); err != nil {
			return err
		}
	}
}

// feed ends at the first failure, whose cause the reader finds out.
func (s *session) feed(ctx context.Context, sh shell) {
	for message := s.size; ctx.Err() == nil && pass(sh, message) == nil; {
		select {
		case <-ctx.Done():
		case message = <-s.input:
			if s.used = s.used || message.Operation == rpc.TerminalKeys; message.Operation == rpc.TerminalResize {
				s.size = message
			}
		}
	}
}

func pass(sh shell, message rpc.TerminalMessage) error {
	switch message.Operation {
	case rpc.TerminalKeys:
		return sh.Type(message.Data)
	case rpc.TerminalResize:
		return sh.Resize(message.Columns, message.Rows)
	}
	return nil
}

// wholeRunes holds back a character whose last bytes are yet to come, since a message is text.
func wholeRunes(data []byte) (text string, rest []byte) {
	for i := len(data) - 1; i >= max(0, len(data)-utf8.UTFMax); i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			return string(data[:i]), data[i:]
		}
	}
	return string(data), nil
}
