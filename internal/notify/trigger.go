package notify

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/expr-lang/expr/vm"
)

const (
	// patience is how long one condition or one message may take, waiting for Git included.
	patience = 10 * time.Second
	// maxOncePer is the length past which a value goes into a key as its hash.
	maxOncePer = 256
)

var errSlow = fmt.Errorf("it took more than %s", patience)

type trigger []condition

type condition struct {
	When, OncePer string
	Send          []string

	// id tells it from the others of its trigger, and from what it was before an edit.
	id            string
	when, oncePer *vm.Program
}

var readsClock = regexp.MustCompile(`\b[nN]ow\b`)

func (c *Config) readTrigger(name, value string) (err error) {
	var conditions trigger
	if err := decode(value, &conditions, "a list of entries with when, the list send, and oncePer"); err != nil {
		return err
	}
	for i := range conditions {
		condition := &conditions[i]
		condition.id = fmt.Sprintf("[%d].%s", i, hash(condition.When))
		if condition.when, err = compile(cmp.Or(condition.When, "false")); err != nil {
			return fmt.Errorf("[%d].when: %w", i, err)
		}
		if condition.oncePer, err = compile(cmp.Or(condition.OncePer, `""`)); err != nil {
			return fmt.Errorf("[%d].oncePer: %w", i, err)
		}
		c.Timed = c.Timed || readsClock.MatchString(condition.When+" "+condition.OncePer)
	}
	c.triggers[name] = conditions
	return nil
}

// hash is that of Argo CD's keys. It protects nothing.
func hash(text string) string {
	sum := sha1.Sum([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// Finding is what one condition of a trigger says for one destination.
type Finding struct {
	Subscription
	// Key names the message in the record of those that were sent. Its form is Argo CD's.
	Key       string
	Holds     bool
	Templates []string
	// Remark is why the condition could not be worked out. It then does not hold, as is usual for one that reads
	// the operation of an app that has had none.
	Remark string
}

// Evaluate works out the conditions that subscriptions name. It leaves out those with a problem, which so change nothing.
func (c *Config) Evaluate(ctx context.Context, s Subject, subscriptions []Subscription) (findings []Finding, problems []string) {
	if len(subscriptions) == 0 {
		return nil, nil
	}
	variables := c.variables(s, Destination{}, c.secrets)
	verdicts := map[string][]verdict{}
	for _, subscription := range subscriptions {
		name := subscription.Trigger
		if _, done := verdicts[name]; !done {
			conditions, err := find(c, c.triggers, "trigger", name)
			verdicts[name] = nil
			for i := range conditions {
				if v, fault := conditions[i].judge(ctx, s, variables); fault != nil {
					err = cmp.Or(err, fmt.Errorf("trigger.%s: [%d].%w", name, i, fault))
				} else {
					verdicts[name] = append(verdicts[name], v)
				}
			}
			if err != nil {
				problems = append(problems, c.Redact(err.Error()))
			}
		}
		for _, v := range verdicts[name] {
			key := v.prefix + name + ":" + v.id + ":" + subscription.To.Service + ":" + subscription.To.Recipient
			findings = append(findings, Finding{subscription, key, v.holds, v.Send, c.Redact(v.remark)})
		}
	}
	return findings, problems
}

type verdict struct {
	*condition
	holds          bool
	prefix, remark string
}

func (c *condition) judge(ctx context.Context, s Subject, variables map[string]any) (verdict, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errSlow)
	defer cancel()
	repo := &repository{ctx: ctx, subject: s}
	variables["repo"] = repo.functions()
	v := verdict{condition: c}
	value, err := run(ctx, c.when, variables)
	if err != nil {
		v.remark = "when: " + err.Error()
	} else if holds, ok := value.(bool); ok {
		v.holds = holds
	} else {
		v.remark = "when: it gives neither true nor false"
	}
	if v.holds {
		if value, err = run(ctx, c.oncePer, variables); err != nil {
			v.remark = "oncePer: " + err.Error()
		} else if per := fmt.Sprint(value); len(per) > maxOncePer {
			v.prefix = hash(per) + ":"
		} else if per != "" {
			v.prefix = per + ":"
		}
	}
	// Such a failure says nothing about the app. Taken for false, it would have the message sent again.
	if err != nil && (ctx.Err() != nil || repo.failed) {
		return v, errors.New(v.remark)
	}
	return v, nil
}
