package credential

import (
	"maps"
	"slices"
	"time"
)

const (
	// patience is how long the apps of a target have to try it, before it is tried without them.
	patience = 30 * time.Second
	// retry is the same after a failure. An app that fails tries again sooner.
	retry = 2 * time.Minute
	// recent is how long a change that nothing has tried may be held against a target that is new.
	recent = time.Hour
)

// trial is a target that has not worked since some objects changed.
type trial struct {
	Target
	Suspects []Ref `json:"suspects"`
	Failed   bool  `json:"failed,omitempty"`
	// Sound says that it worked before. One that did not is held against a Secret only until that works elsewhere.
	Sound bool `json:"sound,omitempty"`
	// Own says that it is the address in a Secret, and that no app need name it.
	Own bool `json:"own,omitempty"`

	cause string
	// edition and since are the oldest settings and answers that count, and due is when it is tried if no app does.
	edition    uint64
	since, due time.Time
}

func (l *Ledger) sortedTrials() []*trial {
	return slices.SortedFunc(maps.Values(l.trials), func(a, b *trial) int { return a.compare(b.Target) })
}

// open begins the trial of a target, or begins it again.
func (l *Ledger) open(target Target, suspect Ref, sound bool, now time.Time) *trial {
	t := l.trials[target]
	if t == nil {
		t = &trial{Target: target, Sound: sound}
		l.trials[target] = t
	}
	if !slices.Contains(t.Suspects, suspect) {
		t.Suspects = append(t.Suspects, suspect)
	}
	t.Failed, t.cause, t.edition, t.since, t.due = false, "", l.edition, now, now.Add(patience)
	return t
}

// accuse opens a trial for each target that a changed object led to before, or leads to now.
func (l *Ledger) accuse(changes []Change, before *Routes, w World, now time.Time) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return l.records[c.Ref].isOwn() })
	if len(changes) == 0 {
		return
	}
	named, used := w.Apps(), map[Ref]bool{}
	targets := maps.Clone(l.outcomes)
	for target := range l.trials {
		targets[target] = false
	}
	maps.Copy(targets, named)
	for target, sound := range targets {
		secrets := append(before.secretsOf(target), w.Routes.secretsOf(target)...)
		_, isNamed := named[target]
		for _, c := range changes {
			switch t := l.trials[target]; {
			case t != nil && t.Own && !isNamed && slices.Contains(t.Suspects, c.Ref):
				l.acquit(t, c.Ref)
			case t != nil && slices.Contains(t.Suspects, c.Ref),
				c.Kind == Secret && slices.Contains(secrets, c.Name), c.Kind == ConfigMap && target.trusts(c.Name, c.Keys...):
				if t = l.open(target, c.Ref, sound, now); t.Own && !isNamed {
					t.due = now
				}
				used[c.Ref] = used[c.Ref] || isNamed
			}
		}
	}
	for _, c := range changes {
		if c.target != nil && !used[c.Ref] && slices.Contains(w.Routes.secretsOf(*c.target), c.Name) {
			t := l.open(*c.target, c.Ref, false, now)
			t.Own, t.due = true, now
		}
	}
}

// acquit takes an object out of a trial, which ends with its last suspect.
func (l *Ledger) acquit(t *trial, suspect Ref) {
	if t.Suspects = slices.DeleteFunc(t.Suspects, func(ref Ref) bool { return ref == suspect }); len(t.Suspects) == 0 {
		delete(l.trials, t.Target)
	}
}

// Ask is told of each target before it is used. If that is on trial, no answer of its server from before since counts.
func (l *Ledger) Ask(target Target, now time.Time) (since time.Time, onTrial bool) {
	if _, known := l.outcomes[target]; !known {
		l.outcomes[target] = false
		for _, name := range l.routes.secretsOf(target) {
			r, t := l.records[Ref{Secret, name}], l.trials[target]
			if r != nil && !r.Worked && (t == nil || !slices.Contains(t.Suspects, r.Ref)) && (now.Sub(r.At) < recent || r.fault != "" || l.fails(r.Ref)) {
				l.open(target, r.Ref, false, now)
			}
		}
	}
	if t := l.trials[target]; t != nil {
		return t.since, true
	}
	return since, false
}

func (l *Ledger) fails(ref Ref) bool {
	for _, t := range l.trials {
		if t.Failed && slices.Contains(t.Suspects, ref) {
			return true
		}
	}
	return false
}

// News is what the outcome of a try has done to a ledger.
type News int

// The kinds of News.
const (
	NoNews News = iota
	// Decided says that a trial has failed for the first time, or has ended.
	Decided
	// Cleared says that a trial which had failed has ended, or has lost a suspect.
	Cleared
)

// Tried notes how a target has fared under an edition of the settings. The failure holds no login.
func (l *Ledger) Tried(target Target, edition uint64, failure error, now time.Time) News {
	t := l.trials[target]
	if _, known := l.outcomes[target]; known {
		l.outcomes[target] = failure == nil
	}
	if t == nil || edition < t.edition {
		return NoNews
	}
	news := Decided
	if failure != nil {
		if t.cause != "" {
			news = NoNews
		}
		t.Failed, t.cause, t.due = true, failure.Error(), now.Add(retry)
		return news
	}
	if delete(l.trials, target); t.Failed {
		news = Cleared
	}
	for _, ref := range t.Suspects {
		if r := l.records[ref]; !r.Worked {
			r.Worked = true
			news = max(news, l.excuse(ref))
		}
	}
	return news
}

// excuse takes an object that has worked out of the trials of the targets that did not work before its change either.
func (l *Ledger) excuse(ref Ref) (news News) {
	for _, t := range l.trials {
		if !t.Sound && slices.Contains(t.Suspects, ref) {
			if l.acquit(t, ref); t.Failed {
				news = Cleared
			}
		}
	}
	return news
}

// Due returns the targets on trial that no app has tried in time, and when to ask again, or zero.
// It forgets those that nothing names any longer. apps is as in World.
func (l *Ledger) Due(apps func() map[Target]bool, now time.Time) (due []Target, next time.Time) {
	var named map[Target]bool
	for target, t := range l.trials {
		if !t.due.After(now) {
			if named == nil {
				named = apps()
			}
			if _, isNamed := named[target]; !isNamed && !t.Own {
				delete(l.trials, target)
				delete(l.outcomes, target)
				continue
			}
			due, t.due = append(due, target), now.Add(retry)
		}
		if next.IsZero() || t.due.Before(next) {
			next = t.due
		}
	}
	return due, next
}
