package resources

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// maxLine is where a line of a log is cut off.
	maxLine = 256 << 10
	// followBatch is how long the lines of followed logs are gathered, to be put in order. maxBatch bounds their number.
	followBatch = 100 * time.Millisecond
	maxBatch    = 1000
)

type line struct {
	pod  string
	at   time.Time
	text string
	// notice says that the text is Moor's, and no part of the log.
	notice bool
}

// podLog reads the lines of one pod, each of which begins with its time.
type podLog struct {
	pod   string
	from  *bufio.Reader
	until time.Time
	last  time.Time
	// failure is told as a last line.
	failure error
}

// newPodLog returns a log that ends before the first line after until, unless that is zero.
func newPodLog(pod string, from io.Reader, until time.Time) *podLog {
	return &podLog{pod: pod, from: bufio.NewReaderSize(from, maxLine), until: until}
}

func failedLog(pod string, err error, at time.Time) *podLog {
	return &podLog{pod: pod, failure: err, last: at}
}

func (l *podLog) next() (line, bool) {
	if l.from == nil {
		failure := l.failure
		if l.failure = nil; failure == nil || errors.Is(failure, io.EOF) || errors.Is(failure, context.Canceled) {
			return line{}, false
		}
		return line{pod: l.pod, at: l.last, text: "cannot read the log of " + l.pod + ": " + failure.Error(), notice: true}, true
	}
	data, err := l.from.ReadSlice('\n')
	text := strings.TrimRight(string(data), "\r\n")
	if errors.Is(err, bufio.ErrBufferFull) {
		text += "…"
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = l.from.ReadSlice('\n')
	}
	if err != nil {
		// What was cut off may end within a secret, which no mask would then know.
		if l.from, l.failure = nil, err; text == "" || !errors.Is(err, io.EOF) {
			return l.next()
		}
	}
	stamp, rest, _ := strings.Cut(text, " ")
	if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
		l.last, text = at, rest
	}
	if !l.until.IsZero() && l.last.After(l.until) {
		l.from, l.failure = nil, nil
		return line{}, false
	}
	return line{pod: l.pod, at: l.last, text: strings.ToValidUTF8(text, "\uFFFD")}, true
}

// mergeLogs emits all lines of logs that end, in the order of their times.
func mergeLogs(logs []*podLog, emit func(line) error) error {
	type head struct {
		line
		log *podLog
	}
	var heads []head
	for _, log := range logs {
		if l, ok := log.next(); ok {
			heads = append(heads, head{l, log})
		}
	}
	for len(heads) > 0 {
		first := 0
		for i := range heads {
			if heads[i].at.Before(heads[first].at) {
				first = i
			}
		}
		if err := emit(heads[first].line); err != nil {
			return err
		}
		var more bool
		if heads[first].line, more = heads[first].log.next(); !more {
			heads = slices.Delete(heads, first, first+1)
		}
	}
	return nil
}

// followLogs emits lines as they come, until all logs or ctx end. Those that come together are in order. It ends too when check fails.
func followLogs(ctx context.Context, logs []*podLog, emit func(line) error, check func() error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	lines := make(chan line)
	var readers sync.WaitGroup
	for _, log := range logs {
		readers.Go(func() {
			for l, ok := log.next(); ok; l, ok = log.next() {
				select {
				case lines <- l:
				case <-ctx.Done():
					return
				}
			}
		})
	}
	go func() { readers.Wait(); stop() }()
	tick := time.NewTicker(followBatch)
	defer tick.Stop()
	for batch, over := []line{}, false; !over; {
		select {
		case l := <-lines:
			if batch = append(batch, l); len(batch) < maxBatch {
				continue
			}
		case <-tick.C:
			if err := check(); err != nil {
				return err
			}
		case <-ctx.Done():
			over = true
		}
		slices.SortStableFunc(batch, func(a, b line) int { return a.at.Compare(b.at) })
		for _, l := range batch {
			if err := emit(l); err != nil {
				return err
			}
		}
		batch = batch[:0]
	}
	return nil
}

// lineFilter accepts the lines that hold a text or, if that begins with "!", those that do not hold the rest.
func lineFilter(filter string, matchCase bool) func(string) bool {
	wanted, inverse := strings.CutPrefix(filter, "!")
	fold := strings.ToLower
	if matchCase {
		fold = strings.Clone
	}
	wanted = fold(wanted)
	return func(text string) bool { return wanted == "" || strings.Contains(fold(text), wanted) != inverse }
}
