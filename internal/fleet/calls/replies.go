package calls

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

var errLargeReply = rpc.Errorf(rpc.ResourceExhausted,
	"the reply is over the limit of %d MiB or %d values for one that passes a hub; ask for fewer objects, or use the agent's own cluster", maxReplyBytes>>20, maxReplyValues)

// replies makes the replies of one call out of its batches. It trusts nothing in them.
type replies struct {
	method  *rpc.Method
	partial []byte
	count   int
}

// next returns the first reply that data completes, or nil, and the rest of data.
func (r *replies) next(data []byte) (reply any, rest []byte, err error) {
	line, rest, whole := bytes.Cut(data, []byte{'\n'})
	if len(r.partial)+len(line) > maxReplyBytes {
		return nil, nil, errLargeReply
	}
	if r.partial = append(r.partial, line...); !whole {
		return nil, nil, nil
	}
	line, r.partial = r.partial, nil
	if r.count++; r.count > 1 && !r.method.Streams {
		return nil, nil, rpc.Errorf(rpc.Internal, "it has sent a second reply")
	} else if valuesIn(line) > maxReplyValues {
		return nil, nil, errLargeReply
	}
	reply = reflect.New(r.method.Response).Interface()
	decoder := json.NewDecoder(bytes.NewReader(line))
	// A manifest's large integers must keep their digits.
	if decoder.UseNumber(); decoder.Decode(reply) != nil {
		return nil, nil, rpc.Errorf(rpc.Internal, "its reply is no %s", r.method.Response.Name())
	}
	return reply, rest, nil
}

// end returns the call's error.
func (r *replies) end(end *wire.End) error {
	switch code := end.Code; {
	case code == rpc.OK && (len(r.partial) > 0 || r.count == 0 && !r.method.Streams):
		return rpc.Errorf(rpc.Internal, "it has ended the call without its reply")
	case code == rpc.OK:
		return nil
	case code < rpc.OK || code >= rpc.Unauthenticated:
		// An agent has no say about the user's login.
		end.Code = rpc.Unknown
	}
	return rpc.Errorf(end.Code, "%s", words.Shorten(end.Message, maxMessage))
}

// valuesIn returns at least the number of values that the lists and objects of some JSON hold.
func valuesIn(text []byte) (count int) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == ',' || c == '[' || c == '{'):
			count++
		}
	}
	return count
}
