package notify

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// Annotation holds the keys of the messages that were sent about an Application, each with its time.
const Annotation = "notified.notifications.argoproj.io"

// maxRecord is how many keys are kept, if those that still hold are not more.
const maxRecord = 100

// Ledger decides which of one app's messages are due. The zero value knows of none.
type Ledger struct {
	sent map[string]int64
	// open are the messages that were due and are not sent, and holding the keys that held at the last look.
	open    map[string]*Due
	holding map[string]bool
}

// Due is a message to send.
type Due struct {
	Finding
	// failedUnder is the configuration with which it was given up.
	failedUnder *Config
}

// Load replaces the record with that of an annotation. One that cannot be read is empty.
func (l *Ledger) Load(annotation string) {
	if l.sent = nil; json.Unmarshal([]byte(annotation), &l.sent) != nil {
		l.sent = nil
	}
}

// Has reports whether a message is recorded as sent.
func (l *Ledger) Has(key string) bool {
	_, sent := l.sent[key]
	return sent
}

// Take is given the findings for each version of the app in turn. It returns the messages that have become due, and
// whether the record has changed. A condition that has stopped holding is due again the next time that it does,
// unless it has oncePer: that is part of its key only while it holds.
func (l *Ledger) Take(config *Config, findings []Finding) (due []*Due, changed bool) {
	if l.open == nil {
		l.open = map[string]*Due{}
	}
	l.holding = map[string]bool{}
	for _, f := range findings {
		if f.Holds {
			l.holding[f.Key] = true
		}
	}
	maps.DeleteFunc(l.open, func(key string, d *Due) bool {
		return d.failedUnder != nil && (d.failedUnder != config || !l.holding[key])
	})
	for _, f := range findings {
		switch {
		case !f.Holds:
			changed = changed || l.Has(f.Key)
			delete(l.sent, f.Key)
			// If it is on its way, it still goes.
			delete(l.open, f.Key)
		case !l.Has(f.Key) && l.open[f.Key] == nil:
			l.open[f.Key] = &Due{Finding: f}
			due = append(due, l.open[f.Key])
		}
	}
	return due, changed
}

// Sent notes a delivery, and reports whether the record has changed. It has not if the condition ended meanwhile.
func (l *Ledger) Sent(d *Due, now time.Time) (changed bool) {
	if l.open[d.Key] != d {
		return false
	}
	delete(l.open, d.Key)
	if l.sent == nil {
		l.sent = map[string]int64{}
	}
	l.sent[d.Key] = now.Unix()
	// Dropping a key that holds would have its message sent again.
	past := slices.DeleteFunc(slices.Collect(maps.Keys(l.sent)), func(key string) bool { return l.holding[key] })
	slices.SortFunc(past, func(a, b string) int { return cmp.Or(cmp.Compare(l.sent[a], l.sent[b]), cmp.Compare(a, b)) })
	for _, key := range past[:min(len(past), max(0, len(l.sent)-maxRecord))] {
		delete(l.sent, key)
	}
	return true
}

// GaveUp notes that a message was not delivered. While its condition holds, it is due again with the next configuration.
func (l *Ledger) GaveUp(d *Due, under *Config) { d.failedUnder = under }

// Settled reports whether the record says all that the ledger knows.
func (l *Ledger) Settled() bool { return len(l.open) == 0 }

// Record returns the value of the annotation, or "" for none.
func (l *Ledger) Record() string {
	if len(l.sent) == 0 {
		return ""
	}
	// It holds nothing that JSON cannot.
	data, _ := json.Marshal(l.sent)
	return string(data)
}
