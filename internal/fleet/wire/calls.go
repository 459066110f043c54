package wire

import (
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// CallsTopic is nudged when a call waits for an agent, or one that it runs has lost its caller.
const CallsTopic = "calls"

// The ops by which an agent answers calls of its hub's API.
var (
	FetchCalls = link.Op[CallsQuery, Calls]{Name: "calls/fetch"}
	PostBatch  = link.Op[Batch, Receipt]{Name: "calls/reply"}
)

// CallsQuery asks for new calls.
type CallsQuery struct {
	// Runner is random, and stands for the memory of which calls have been run. A call is only ever given to one.
	Runner string `json:"runner"`
	// Have are the ids of all calls that the runner has got, until the hub has said that they are over.
	Have []string `json:"have,omitempty"`
}

// Calls is the answer to a CallsQuery.
type Calls struct {
	New []Call `json:"new,omitempty"`
	// More says that not all fitted.
	More bool     `json:"more,omitempty"`
	Over []string `json:"over,omitempty"`
}

// Call is one call of the API, about one app.
type Call struct {
	ID string `json:"id"`
	// Within is how long after the query was sent the call may still begin, and Limit how long it may then take. A stream has no Limit.
	Within time.Duration `json:"within"`
	Limit  time.Duration `json:"limit,omitempty"`
	// App is the name in the agent's cluster. UID and Edition are as in the Assignment, and empty for an app that was made there.
	App     string    `json:"app"`
	UID     types.UID `json:"uid,omitempty"`
	Edition string    `json:"edition,omitempty"`
	Pass    api.Pass  `json:"pass"`
	// Method is the name of an rpc.Method. The app that Request names does not count.
	Method  string          `json:"method"`
	Request json.RawMessage `json:"request"`
}

// Batch is the next piece of a call's replies. One with nothing in it says that the agent is still at work.
type Batch struct {
	ID string `json:"id"`
	// Number counts from 1. A batch is repeated until a Receipt has taken it.
	Number int `json:"number"`
	// Data goes on from the last batch's. Each reply is a line of JSON.
	Data []byte `json:"data,omitempty"`
	End  *End   `json:"end,omitempty"`
}

// End is how a call has ended.
type End struct {
	Code    rpc.Code `json:"code"`
	Message string   `json:"message,omitempty"`
}

// Receipt answers a Batch. With neither field set, the caller has not read the last one yet.
type Receipt struct {
	Taken bool `json:"taken,omitempty"`
	// Over says that nobody waits for the call any more.
	Over bool `json:"over,omitempty"`
}
