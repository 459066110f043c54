package plugin

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// answerTime is how long a sidecar may take to announce itself, or to report that a run's time is up.
	answerTime = 5 * time.Second
	// messageBytes bounds every reply but a command's output.
	messageBytes = 64 << 10
	// shownOmissions bounds the files that an error lists.
	shownOmissions = 3
)

func (p *Plugin) hearAnnouncement(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	status, reply, err := p.exchange(bounded, http.MethodGet, announcePath, nil, messageBytes)
	if err == nil && (status != http.StatusOK || json.Unmarshal(reply, &p.announced) != nil || p.announced.Instance == "") {
		err = errors.New("the reply is not that of moor plugin-server")
	}
	if err != nil {
		return cmp.Or(ctx.Err(), p.unavailable(err))
	}
	p.ID = p.Name + " " + p.announced.Instance
	return nil
}

// run sends the job to one of the sidecar's endpoints and returns the command's output.
func (p *Plugin) run(ctx context.Context, endpoint string, job Job) ([]byte, error) {
	select {
	case p.runs <- struct{}{}:
		defer func() { <-p.runs }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	limits := Limits{
		FileBytes:   cmp.Or(job.Limits.FileBytes, 32<<20),
		OutputBytes: cmp.Or(job.Limits.OutputBytes, 128<<20),
		Time:        cmp.Or(job.Limits.Time, 90*time.Second),
	}
	files, err := newPacker(job, limits)
	if err != nil {
		return nil, fmt.Errorf("plugin %s: %w", p.Name, err)
	}
	bounded, cancel := context.WithTimeout(ctx, limits.Time+answerTime)
	defer cancel()
	body, sink := io.Pipe()
	packed := make(chan error, 1)
	go func() {
		err := writeRequest(sink, request{Dir: files.dir, Env: job.Env, Time: limits.Time, OutputBytes: limits.OutputBytes}, files)
		_ = sink.CloseWithError(err)
		packed <- err
	}()
	status, reply, err := p.exchange(bounded, http.MethodPost, endpoint, body, max(limits.OutputBytes, messageBytes))
	_ = body.Close()
	packErr := <-packed

	var failed failure
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case packErr != nil && !errors.Is(packErr, io.ErrClosedPipe):
		return nil, fmt.Errorf("plugin %s: send the files: %w", p.Name, packErr)
	case err != nil:
		return nil, p.unavailable(err)
	case status == http.StatusOK && packErr == nil:
		return reply, nil
	case status != http.StatusUnprocessableEntity || json.Unmarshal(reply, &failed) != nil:
		return nil, p.unavailable(fmt.Errorf("unexpected reply with status %d", status))
	case failed.TimeLimit:
		return nil, fmt.Errorf("plugin %s: %w: %s", p.Name, limits.TimeError(), failed.Message)
	case failed.OutputLimit:
		return nil, fmt.Errorf("plugin %s: %w", p.Name, limits.OutputError())
	}
	return nil, fmt.Errorf("plugin %s: %s%s", p.Name, failed.Message, describeOmissions(files.omitted))
}

func writeRequest(sink io.Writer, r request, files *packer) error {
	head, err := json.Marshal(r)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(sink, 64<<10)
	if _, err := buffered.Write(head); err != nil {
		return err
	}
	if err := files.pack(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

// exchange makes one request on a connection of its own, so that none outlives a sidecar.
func (p *Plugin) exchange(ctx context.Context, method, endpoint string, body io.Reader, maxBytes int64) (status int, reply []byte, err error) {
	transport := &http.Transport{
		DisableKeepAlives: true, DisableCompression: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, "unix", p.socket)
		},
	}
	req, err := http.NewRequestWithContext(ctx, method, (&url.URL{Scheme: "http", Host: "plugin", Path: endpoint}).String(), body)
	if err != nil {
		return 0, nil, err
	}
	response, err := transport.RoundTrip(req)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if response.ContentLength < 0 || response.ContentLength > maxBytes {
		return 0, nil, errors.New("the reply has no length or is too long")
	}
	reply = make([]byte, response.ContentLength)
	_, err = io.ReadFull(response.Body, reply)
	return response.StatusCode, reply, err
}

// unavailable keeps the cause as text, lest a missing socket pass for a missing file of the source.
func (p *Plugin) unavailable(cause error) error {
	if network, is := errors.AsType[*net.OpError](cause); is {
		cause = network.Err
	}
	return fmt.Errorf("plugin %s is %w: its sidecar does not answer on %s (%s); start it with moor plugin-server, or delete the socket if the plugin is gone for good",
		p.Name, ErrUnavailable, p.socket, cause.Error())
}

func describeOmissions(omitted []error) string {
	if len(omitted) == 0 {
		return ""
	}
	var shown []string
	for _, err := range omitted[:min(len(omitted), shownOmissions)] {
		shown = append(shown, err.Error())
	}
	if more := len(omitted) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return " (left out of the plugin's files: " + strings.Join(shown, "; ") + ")"
}
