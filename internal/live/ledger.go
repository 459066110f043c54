package live

import (
	"cmp"
	"time"
)

// evidence is what one audit has read, in the order of its fields. A version that could not be had is "".
type evidence struct {
	// sample is nil if no object could be read.
	sample *sample
	// listVersion is that of a list of the sample's kind.
	listVersion string
	// stored is the sample's object in etcd, and misListed says that lists show it otherwise.
	stored    stamp
	misListed bool
	// revision is that of the etcd that holds Events. Some clusters have one for them alone.
	revision string
	at       time.Time
}

// ledger is what the audits of a cluster have found so far.
type ledger struct {
	// stale says that the API server's lists cannot be trusted.
	stale bool
	// revision is the last one before that, and oneEtcd says that it counted the sample's kind too.
	revision string
	oneEtcd  bool
	// behind is a sample that etcd has differed from ever since behindSince.
	behind      *sample
	behindSince time.Time
}

// enter takes in an audit. It returns why the cache must be rebuilt, or "". A watch may lag for as long as patience.
func (l *ledger) enter(e evidence, patience time.Duration) (sign string) {
	fell := older(e.revision, l.revision)
	if e.misListed || fell && l.oneEtcd && older(e.revision, e.listVersion) {
		l.stale = true
		return ""
	}
	s := e.sample
	lags := s != nil && s.watched && s.held != e.stored
	same := lags && l.behind != nil && l.behind.resource == s.resource && l.behind.name == s.name && l.behind.held == s.held
	switch {
	case l.stale:
		sign = "its API server's lists agree with etcd again"
	case fell, s != nil && older(e.listVersion, s.furthest):
		sign = "its resourceVersions have gone back"
	case s != nil && s.held.uid == e.stored.uid && older(e.stored.version, s.held.version):
		sign = "an object is as it was before a change"
	case same && e.at.Sub(l.behindSince) >= patience:
		sign = "a watch has not reported a change"
	}
	next := ledger{revision: cmp.Or(e.revision, l.revision), oneEtcd: l.oneEtcd && !fell}
	if l.revision != "" && e.revision != "" && e.listVersion != "" {
		next.oneEtcd = !older(e.listVersion, l.revision) && !older(e.revision, e.listVersion)
	}
	if lags && sign == "" {
		if next.behind, next.behindSince = s, e.at; same {
			next.behindSince = l.behindSince
		}
	}
	*l = next
	return sign
}
