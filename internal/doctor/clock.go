package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	// skewNoticed is what an approval's time may be in the future.
	skewNoticed = 5 * time.Second
	// skewHarmful breaks tokens and moves sync windows.
	skewHarmful = time.Minute
)

func (e *Exam) clock(ctx context.Context, c Check) []Check {
	ahead, doubt, err := e.lead(ctx)
	if err != nil {
		return []Check{e.unread(c, err, Skipped)}
	}
	return []Check{judgeClock(c, ahead, doubt, "this machine")}
}

// lead returns how far this machine's clock is ahead of the API server's, and by how much that may be wrong.
func (e *Exam) lead(ctx context.Context) (ahead, doubt time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.at("/version").URL().String(), nil)
	if err != nil {
		return 0, 0, err
	}
	sent := time.Now()
	response, err := e.plane.Core.Client.Do(request)
	if err != nil {
		return 0, 0, err
	}
	defer response.Body.Close()
	theirs, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		return 0, 0, errors.New("the API server's answer has no date")
	}
	// The date has whole seconds, and is from any moment of the request.
	half := time.Since(sent) / 2
	return sent.Add(half).Sub(theirs.Add(time.Second / 2)), half + time.Second/2, nil
}

func judgeClock(c Check, ahead, doubt time.Duration, where string) Check {
	status, direction := Warning, "ahead of"
	switch sure := ahead.Abs() - doubt; {
	case sure <= skewNoticed:
		return c.passes("")
	case sure > skewHarmful:
		status = Failed
	}
	if ahead < 0 {
		direction = "behind"
	}
	cause := fmt.Sprintf("it is %s %s the API server's; approvals, tokens and sync windows depend on the time", ahead.Abs().Round(time.Second), direction)
	return c.with(status, cause, remedy{"On " + where + ", or on the API server's if that is the one that is wrong:", "sudo timedatectl set-ntp true"})
}
