package rpc

import (
	"net/http"
	"strings"
)

// Segment is a part of a route's path: fixed text, or the place of a field.
type Segment struct {
	Text, Field string
	// Rest says that the field takes all that is left of the path, slashes included. It is written {field=**}.
	Rest bool
}

// Segments returns the parts of the path.
func (r Route) Segments() []Segment {
	var segments []Segment
	for part := range strings.SplitSeq(r.Path[1:], "/") {
		if field, variable := strings.CutPrefix(part, "{"); variable {
			field, rest := strings.CutSuffix(strings.TrimSuffix(field, "}"), "=**")
			segments = append(segments, Segment{Field: field, Rest: rest})
		} else {
			segments = append(segments, Segment{Text: part})
		}
	}
	return segments
}

// Own reports whether a method is one of Moor's own, which have no gRPC form.
func (m *Method) Own() bool { return strings.HasPrefix(m.Name, "moor.") }

// statusClientGone is what proxies log for a client that has hung up.
const statusClientGone = 499

// Status returns the HTTP status that stands for a code in REST.
func (c Code) Status() int {
	switch c {
	case OK:
		return http.StatusOK
	case Canceled:
		return statusClientGone
	case InvalidArgument, FailedPrecondition:
		return http.StatusBadRequest
	case DeadlineExceeded:
		return http.StatusGatewayTimeout
	case NotFound:
		return http.StatusNotFound
	case AlreadyExists, Aborted:
		return http.StatusConflict
	case PermissionDenied:
		return http.StatusForbidden
	case ResourceExhausted:
		return http.StatusTooManyRequests
	case Unimplemented:
		return http.StatusNotImplemented
	case Unavailable:
		return http.StatusServiceUnavailable
	case Unauthenticated:
		return http.StatusUnauthorized
	default:
		return http.StatusInternalServerError
	}
}

// Failure is the body of a REST reply that reports an error.
type Failure struct {
	// Error repeats Message.
	Error string `json:"error"`
	// Code is the gRPC code.
	Code Code `json:"code"`
	// Message says what went wrong.
	Message string `json:"message"`
}

// StreamFailure ends a REST stream that has failed, under the key "error".
type StreamFailure struct {
	// Code is the gRPC code.
	Code Code `json:"grpc_code"`
	// Status is the HTTP status that stands for it.
	Status int `json:"http_code"`
	// Message says what went wrong.
	Message string `json:"message"`
	// StatusText is the name of the HTTP status.
	StatusText string `json:"http_status"`
}
