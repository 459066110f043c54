package reach

import (
	"errors"
	"fmt"
)

// ErrAbsent is wrapped by errors that say that a server was reached, but lacks what was asked for.
var ErrAbsent = errors.New("absent")

type absentError struct{ error }

func (absentError) Is(target error) bool { return target == ErrAbsent }

// Absent returns an error that wraps ErrAbsent.
func Absent(format string, args ...any) error { return absentError{fmt.Errorf(format, args...)} }
