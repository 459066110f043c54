package doctor

import (
	"fmt"
	"strings"
	"unicode"
)

// Status is the outcome of a check.
type Status string

// The outcomes. Only Failed makes a report unhealthy.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
	// Skipped says that the check could not be made. Its cause says why.
	Skipped Status = "skipped"
)

// Check is one finding. It holds no secret value.
type Check struct {
	// Name is the kind of check, such as "crd" or "repository", and Subject what it was made on.
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	// Cause is what was found.
	Cause string `json:"cause,omitempty"`
	// Hops are the steps on the way to a server, up to the one that failed.
	Hops []HopResult `json:"hops,omitempty"`
	// Advice says what to do, and what Command needs.
	Advice string `json:"advice,omitempty"`
	// Command is one line for a POSIX shell.
	Command string `json:"command,omitempty"`
}

// remedy is the Advice and Command of a check.
type remedy struct{ advice, command string }

func (c Check) with(status Status, cause string, r remedy) Check {
	c.Status, c.Cause, c.Advice, c.Command = status, cause, r.advice, r.command
	return c
}

func (c Check) passes(found string) Check { return c.with(OK, found, remedy{}) }

// Report is the outcome of an examination.
type Report struct {
	Namespace string `json:"namespace"`
	// From is the machine that tried the hops, and whose disk and clock were looked at.
	From string `json:"from"`
	// InPod says that this machine is one of Moor's pods.
	InPod   bool    `json:"inPod"`
	Healthy bool    `json:"healthy"`
	Checks  []Check `json:"checks"`
}

// Text returns the report for people.
func (r *Report) Text() string {
	var page strings.Builder
	// Names and causes are others' text: they must not start another line or steer the terminal.
	line := func(label, text string) {
		plain := strings.Map(func(r rune) rune {
			if unicode.IsControl(r) || unicode.Is(unicode.Cf, r) {
				return ' '
			}
			return r
		}, text)
		if text != "" {
			fmt.Fprintf(&page, "%-8s %s\n", label, plain)
		}
	}
	counts := map[Status]int{}
	for _, c := range r.Checks {
		counts[c.Status]++
		title := c.Name + " " + c.Subject
		if c.Status == OK {
			line(string(c.Status), strings.TrimSuffix(title+": "+strings.Trim(c.Cause+"; "+trail(c.Hops), "; "), ": "))
			continue
		}
		line(strings.Replace(string(c.Status), "failed", "FAILED", 1), title)
		line("", trail(c.Hops))
		line("", c.Cause)
		line("", c.Advice)
		if c.Command != "" {
			line("", "$ "+c.Command)
		}
	}
	fmt.Fprintf(&page, "\n%d ok, %d failed, %d with a warning, %d skipped.\n", counts[OK], counts[Failed], counts[Warning], counts[Skipped])
	if r.InPod {
		fmt.Fprintf(&page, "The hops were tried from Moor's pod %s.\n", r.From)
	} else {
		fmt.Fprintf(&page, "The hops were tried from this machine, %s. If Moor runs elsewhere, its names, proxies and routes may differ.\n", r.From)
	}
	return page.String()
}

func trail(hops []HopResult) string {
	words := make([]string, len(hops))
	for i, hop := range hops {
		words[i] = fmt.Sprint(hop.Name, " ", hop.Status)
	}
	return strings.Join(words, ", ")
}
