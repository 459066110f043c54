package server

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/rpc"
)

// errCutShort marks a failure that came too late to be reported.
var errCutShort = errors.New("the download was cut short")

// downloadLog answers with the bare lines of a log, as a file.
func downloadLog(w http.ResponseWriter, r *http.Request, conn rpc.Conn, query *rpc.PodLogsQuery) error {
	parts := slices.DeleteFunc([]string{query.Name, query.PodName, query.Container}, func(part string) bool { return part == "" })
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": strings.Join(parts, "-") + ".log"}))
	query.Follow = false
	var begun bool
	err := rpc.PodLogs.Call(r.Context(), conn, query, func(entry *rpc.LogEntry) (err error) {
		if !entry.Last {
			begun = true
			_, err = io.WriteString(w, entry.Content+"\n")
		}
		return err
	})
	switch {
	case err != nil && begun:
		return errors.Join(errCutShort, err)
	case err != nil:
		w.Header().Del("Content-Disposition")
		fail(w, err)
	}
	return err
}
