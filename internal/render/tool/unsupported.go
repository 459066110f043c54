package tool

import (
	"errors"
	"fmt"
)

// ErrNotSupported marks the use of something that needs the network or another program.
var ErrNotSupported = errors.New("not supported yet")

// NotSupported returns the error that refuses a field.
func NotSupported(field, things string) error {
	return fmt.Errorf("%s: %s are %w", field, things, ErrNotSupported)
}
