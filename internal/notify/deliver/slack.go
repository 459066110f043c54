package deliver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/utils/lru"

	"github.com/moorcd/moor/internal/notify/text"
)

const maxThreads = 10_000

// Threads remembers the first Slack message of each group.
type Threads struct {
	mu     sync.Mutex
	recent *lru.Cache
}

// NewThreads returns a memory that is empty.
func NewThreads() *Threads { return &Threads{recent: lru.New(maxThreads)} }

// thread is locked while a message of its group is sent, so that only one can be the first.
type thread struct {
	sync.Mutex
	first slackAnswer
}

func (t *Threads) of(key [3]string) *thread {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known, ok := t.recent.Get(key); ok {
		return known.(*thread)
	}
	fresh := &thread{}
	t.recent.Add(key, fresh)
	return fresh
}

type slack struct {
	web
	Token, APIURL, Username, Icon string
	DisableUnfurl                 bool

	threads *Threads
}

type slackFields struct {
	Username, Icon, Attachments, Blocks, GroupingKey, DeliveryPolicy text.Text
	NotifyBroadcast                                                  bool
}

type slackAnswer struct {
	OK                 bool
	Error, Channel, TS string
}

func (s *slack) open(shared Shared) error {
	if s.Token == "" {
		return errors.New("the option token is missing")
	}
	s.threads, s.APIURL = shared.Threads, cmp.Or(s.APIURL, "https://slack.com/api")
	return s.openAt(shared, "apiURL", s.APIURL)
}

func (s *slack) Send(ctx context.Context, m Message) error {
	var fields slackFields
	var attachments, blocks []json.RawMessage
	if err := cmp.Or(m.decode(&fields), field("attachments", fields.Attachments.Decode(&attachments)), field("blocks", fields.Blocks.Decode(&blocks))); err != nil {
		return err
	}
	content := filled(object{"text": m.Text.String(), "attachments": attachments, "blocks": blocks})
	group := &thread{}
	if key := fields.GroupingKey.Line(); key != "" {
		group = s.threads.of([3]string{s.Token, m.Recipient, key})
	}
	group.Lock()
	defer group.Unlock()
	first, policy := group.first, fields.DeliveryPolicy.Line()
	// The update goes first, since only it can be repeated unseen if the other fails.
	if first.TS != "" && (policy == "Update" || policy == "PostAndUpdate") {
		_, err := s.method(ctx, "chat.update", content, object{"channel": first.Channel, "ts": first.TS, "as_user": true})
		if err != nil || policy == "Update" {
			return err
		}
	}
	posted, err := s.method(ctx, "chat.postMessage", content, s.envelope(m.Recipient, first.TS, fields))
	if err == nil && first.TS == "" {
		group.first = posted
	}
	return err
}

func (s *slack) envelope(channel, thread string, fields slackFields) object {
	envelope := object{"channel": channel, "thread_ts": thread, "username": cmp.Or(fields.Username.Line(), s.Username)}
	if icon := cmp.Or(fields.Icon.Line(), s.Icon); webAddress(icon) {
		envelope["icon_url"] = icon
	} else if strings.HasPrefix(icon, ":") {
		envelope["icon_emoji"] = icon
	}
	if fields.NotifyBroadcast && thread != "" {
		envelope["reply_broadcast"] = true
	}
	if s.DisableUnfurl {
		envelope["unfurl_links"], envelope["unfurl_media"] = false, false
	}
	return filled(envelope)
}

var passingSlackErrors = []string{"ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}

func (s *slack) method(ctx context.Context, name string, content, envelope object) (answer slackAnswer, err error) {
	maps.Copy(envelope, content)
	data, err := s.post(ctx, below(s.APIURL, name), authorized("Bearer "+s.Token), envelope)
	switch {
	case err != nil:
		return answer, err
	case json.Unmarshal(data, &answer) != nil:
		return answer, Finalf("the answer is not that of Slack's API; see the option apiURL")
	case !answer.OK:
		return answer, &Failure{Err: fmt.Errorf("the service answered %q", answer.Error), Final: !slices.Contains(passingSlackErrors, answer.Error)}
	}
	return answer, nil
}
