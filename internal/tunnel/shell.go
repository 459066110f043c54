package tunnel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The channels of an exec. A terminal has one output, so that of errors is silent.
const (
	keysChannel   = 0
	statusChannel = 3
	sizeChannel   = 4
)

// Shell is a program that runs in a container, on a terminal. One goroutine may read while others type.
type Shell struct{ *channels }

// ExitError is how the node says that a program has failed, or could not start.
type ExitError struct{ Message string }

func (e *ExitError) Error() string { return e.Message }

// OpenShell takes the address of a pod's exec, with its parameters.
func OpenShell(ctx context.Context, client *http.Client, address string, header http.Header) (*Shell, error) {
	c, err := open(ctx, client, address, header)
	if err != nil {
		return nil, err
	}
	return &Shell{c}, nil
}

// Next returns more output. At the end its error is io.EOF, an *ExitError, or why the connection broke.
func (s *Shell) Next() ([]byte, error) {
	channel, data, err := s.receive()
	if err != nil {
		return nil, fmt.Errorf("the connection to the container broke: %s", err.Error())
	} else if channel != statusChannel {
		return data, nil
	}
	var status metav1.Status
	switch {
	case json.Unmarshal(data, &status) != nil:
		return nil, errors.New("the node's last message is no status")
	case status.Status == metav1.StatusSuccess:
		return nil, io.EOF
	}
	return nil, &ExitError{status.Message}
}

// Type sends keys.
func (s *Shell) Type(keys string) error { return s.send(keysChannel, []byte(keys)) }

// Resize tells the program how large its terminal is.
func (s *Shell) Resize(columns, rows uint16) error {
	return s.send(sizeChannel, fmt.Appendf(nil, `{"Width":%d,"Height":%d}`, columns, rows))
}
