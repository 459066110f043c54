package server

import (
	"fmt"
	"net/http"
	"time"

	"github.com/moorcd/moor/internal/rpc"
)

// publicBodyBytes bounds the request of a public method, which anyone may send.
const publicBodyBytes = 64 << 10

// admit must come before anything of a request's body is read.
func (s *Server) admit(r *http.Request, m *rpc.Method) (rpc.Conn, error) {
	if s.API == nil {
		return nil, rpc.Errorf(rpc.Unimplemented, "this server has no API")
	}
	return s.API.Admit(r.Context(), m, bearerToken(r), r.RemoteAddr)
}

func (s *Server) observe(m *rpc.Method, start time.Time, err error) {
	if s.Observe != nil {
		s.Observe(m.Name, rpc.CodeOf(err), time.Since(start))
	}
}

// bodyLimit bounds a request, as it is sent and once it is unpacked.
type bodyLimit struct {
	bytes int64
	why   string
}

func (s *Server) bodyLimit(m *rpc.Method) bodyLimit {
	if m.Public {
		return bodyLimit{publicBodyBytes, "for calls that need no token"}
	}
	return bodyLimit{s.settings().Limits.RequestBytes, "(limits.requestSize in moor-cm)"}
}

func (l bodyLimit) exceeded() error {
	return withStatus{http.StatusRequestEntityTooLarge,
		rpc.Errorf(rpc.ResourceExhausted, "the request is larger than the limit of %s %s", inUnits(l.bytes), l.why)}
}

func inUnits(bytes int64) string {
	switch {
	case bytes%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", bytes>>20)
	case bytes%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%d bytes", bytes)
}

// stallWriter gives up on a client that has stopped reading, however long a reply takes as a whole.
type stallWriter struct {
	http.ResponseWriter
	patience time.Duration
}

// stallBytes must get through within the writer's patience.
const stallBytes = 64 << 10

func (w stallWriter) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		w.timed(func() {
			var n int
			n, err = w.ResponseWriter.Write(data[written:min(written+stallBytes, len(data))])
			written += n
		})
	}
	return written, err
}

func (w stallWriter) FlushError() (err error) {
	w.timed(func() { err = http.NewResponseController(w.ResponseWriter).Flush() })
	return err
}

func (w stallWriter) Flush() { _ = w.FlushError() } // The next write fails too.

func (w stallWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// timed lifts the deadline afterwards, since HTTP/2 would end even an idle stream at it. Not every writer has deadlines.
func (w stallWriter) timed(write func()) {
	control := http.NewResponseController(w.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(w.patience))
	write()
	_ = control.SetWriteDeadline(time.Time{})
}
