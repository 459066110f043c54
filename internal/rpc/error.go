package rpc

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Code is the kind of a failure, numbered as in gRPC.
type Code int

// The codes.
const (
	OK                 Code = 0
	Canceled           Code = 1
	Unknown            Code = 2
	InvalidArgument    Code = 3
	DeadlineExceeded   Code = 4
	NotFound           Code = 5
	AlreadyExists      Code = 6
	PermissionDenied   Code = 7
	ResourceExhausted  Code = 8
	FailedPrecondition Code = 9
	Aborted            Code = 10
	Unimplemented      Code = 12
	Internal           Code = 13
	Unavailable        Code = 14
	Unauthenticated    Code = 16
)

// Error is a failure of a call, with the code that its caller sees.
type Error struct {
	Code Code
	Err  error
}

// Errorf returns an Error. It wraps as fmt.Errorf does.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// CodeOf returns the code of an Error, or the nearest one for an error of Kubernetes or of a context.
func CodeOf(err error) Code {
	var coded *Error
	switch {
	case err == nil:
		return OK
	case errors.As(err, &coded):
		return coded.Code
	case errors.Is(err, context.Canceled):
		return Canceled
	case errors.Is(err, context.DeadlineExceeded), apierrors.IsTimeout(err), apierrors.IsServerTimeout(err):
		return DeadlineExceeded
	case apierrors.IsNotFound(err):
		return NotFound
	case apierrors.IsAlreadyExists(err):
		return AlreadyExists
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		return InvalidArgument
	case apierrors.IsForbidden(err):
		return PermissionDenied
	case apierrors.IsConflict(err):
		return Aborted
	case apierrors.IsTooManyRequests(err), apierrors.IsRequestEntityTooLargeError(err):
		return ResourceExhausted
	case apierrors.IsServiceUnavailable(err):
		return Unavailable
	}
	return Unknown
}
