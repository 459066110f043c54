package link

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
)

// forwardedHeader keeps two standbys from passing a request to and fro.
const forwardedHeader = "Moor-Link-Forwarded"

func (s *Server) leaderCaller() *caller {
	s.makeToLeader.Do(func() {
		transport := newTransport(nil)
		transport.MaxIdleConnsPerHost = 256
		s.toLeader = newCaller(transport, s.Versions)
	})
	return s.toLeader
}

// forward passes a request to the leader unopened, and only as fast as that reads it.
func (s *Server) forward(w http.ResponseWriter, r *http.Request) {
	leader := s.Directory.Leader()
	if leader == "" || r.Header.Get(forwardedHeader) != "" {
		refusePlainly(w, http.StatusServiceUnavailable, NoLeader, "no replica of this Moor leads its agents now")
		return
	}
	var response *http.Response
	request, err := http.NewRequestWithContext(r.Context(), http.MethodPost, leader+Path, http.MaxBytesReader(w, r.Body, MaxMessage+2*overhead))
	if err == nil {
		request.ContentLength, request.Header = r.ContentLength, http.Header{"Content-Type": {contentType}, forwardedHeader: {"true"}}
		response, err = s.leaderCaller().transport.RoundTrip(request)
	}
	if err != nil {
		s.log().Debug("cannot pass an agent's request to the leader", "leader", leader, "error", err)
		refusePlainly(w, http.StatusServiceUnavailable, NoLeader, "this replica cannot reach the leader")
		return
	}
	defer response.Body.Close()
	if reason := response.Header.Get(reasonHeader); reason != "" || response.Header.Get("Content-Type") != contentType {
		refusePlainly(w, max(response.StatusCode, http.StatusBadRequest), cmp.Or(Reason(reason), NoLeader), "the leader has not taken the request")
		return
	}
	w.Header().Set("Content-Type", contentType)
	_, _ = io.Copy(w, io.LimitReader(response.Body, MaxMessage+overhead)) // The agent notices a reply that is cut short.
}

func (s *Server) askLeader(ctx context.Context, op string, request, response any) error {
	body, err := encode("the request "+op, request)
	if err != nil {
		return err
	}
	if t := s.leading(); t != nil {
		return t.runErrand(ctx, op, body, response)
	}
	key, leader := s.Directory.Key(), s.Directory.Leader()
	if key == nil || leader == "" {
		return (&Fault{NoLeader, "no replica of the hub leads its agents now", "try again shortly"}).coded()
	}
	_, err = s.leaderCaller().call(ctx, addressee{leader, key.Public(), key.replica}, head{Op: op}, body, response)
	if fault := FaultOf(err); fault != nil {
		return (&Fault{NoLeader, "this replica of the hub cannot ask the leader: " + fault.Cause, "try again shortly; if it lasts, check the leader's --advertise"}).coded()
	}
	return err
}

// runErrand goes through JSON too, so that a handler behaves alike for every replica.
func (t *term) runErrand(caller context.Context, op string, body []byte, response any) error {
	h, err := t.server.handler(route{op, true})
	if err != nil {
		return err
	}
	run, err := h.decode(body)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(t.ctx)
	defer cancel()
	defer context.AfterFunc(caller, cancel)()
	result, err := run(ctx, Peer{})
	if err == nil {
		body, err = encode("the answer to "+op, result)
	}
	switch {
	case err == nil:
		return json.Unmarshal(body, response)
	case t.ctx.Err() != nil:
		return (&Fault{NoLeader, termOver.Cause, "try again shortly"}).coded()
	}
	return cmp.Or(caller.Err(), err)
}
