package lua

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	glua "github.com/yuin/gopher-lua"
)

const (
	timeLimit = time.Second
	// grace is how long a script gets to notice that its time is up.
	grace = timeLimit / 2
	// maxStuck bounds the processors that one script can keep busy with runs that cannot be stopped.
	maxStuck = 2
	// maxMessage bounds what a script says. A longer text is dropped whole: a cut could leave half a secret, which no redactor knows.
	maxMessage = 64 << 10
)

var errTime = fmt.Errorf("it ran for more than %s", timeLimit)

// input is all that a run can see.
type input struct {
	object map[string]any
	params map[string]string
	now    time.Time
}

// outcome is what came of a run.
type outcome struct {
	// value is what the script returned, in the types of decoded JSON.
	value     any
	readClock bool
	err       *Error
}

// machine is the interpreter of one run.
type machine struct {
	state *glua.LState
	meter
	now       time.Time
	readClock bool
	// wasMap holds the tables that were made from maps, since an empty table does not show what it is.
	wasMap map[*glua.LTable]bool
}

// run runs the script in a new interpreter. It does not change the input, nor use it after it has returned.
func (s *Script) run(in input) outcome {
	if s.invalid != nil {
		return outcome{err: &Error{Script: s.name, Cause: s.invalid.Error()}}
	}
	if s.stuck.Load() >= maxStuck {
		return outcome{err: &Error{Script: s.name, Cause: "not run, since earlier runs are past their time limit and have yet to end", TimedOut: true}}
	}
	m := &machine{state: glua.NewState(glua.Options{SkipOpenLibs: true}), now: in.now, wasMap: map[*glua.LTable]bool{}}
	m.openLibraries(s.openLibs)
	params := m.state.NewTable()
	for name, value := range in.params {
		params.RawSetString(name, glua.LString(value))
	}
	m.state.SetGlobal("actionParams", params)
	m.state.SetGlobal("obj", m.toLua(in.object))

	patience, giveUp := context.WithTimeout(context.Background(), timeLimit+grace)
	defer giveUp()
	limited, cancel := context.WithTimeoutCause(patience, timeLimit, errTime)
	defer cancel()
	ctx, stop := context.WithCancelCause(limited)
	defer stop(nil)
	m.meter = meter{left: memoryLimit, stop: stop}
	m.state.SetContext(ctx)

	// The interpreter looks at the context between instructions, and one pattern match can take for ever.
	done := make(chan outcome, 1)
	go func() { done <- m.execute(s) }()
	select {
	case result := <-done:
		return result
	case <-patience.Done():
		s.stuck.Add(1)
		go func() {
			<-done
			s.stuck.Add(-1)
		}()
		return outcome{err: &Error{Script: s.name, Cause: errTime.Error(), TimedOut: true}}
	}
}

func (m *machine) execute(s *Script) (result outcome) {
	defer m.state.Close()
	var returned glua.LValue
	err := m.state.CallByParam(glua.P{Protect: true, Fn: m.state.NewFunction(func(l *glua.LState) int {
		l.Push(m.instantiate(l, s.code))
		l.Call(0, glua.MultRet)
		returned = l.Get(-1)
		return 0
	})})
	if err == nil {
		result.value, err = m.fromLua(returned, 0)
	}
	if result.readClock = m.readClock; err != nil {
		result.value, result.err = nil, explain(s.name, err, context.Cause(m.state.Context()))
	}
	return result
}

var (
	placed  = regexp.MustCompile(`(?s)^` + chunk + `:(\d+): *(.*)`)
	inTrace = regexp.MustCompile(`\t` + chunk + `:(\d+):`)
)

// explain finds the line and cause in the interpreter's error. limit is the limit that the run has passed, if any.
func explain(name string, err, limit error) *Error {
	e := &Error{Script: name, Cause: err.Error()}
	if raised := (*glua.ApiError)(nil); errors.As(err, &raised) {
		if e.Cause = "it raised a " + raised.Object.Type().String() + " as an error"; glua.LVCanConvToString(raised.Object) {
			e.Cause = bounded(raised.Object.String())
		}
		if match := placed.FindStringSubmatch(e.Cause); match != nil {
			e.Line, _ = strconv.Atoi(match[1])
			e.Cause = match[2]
		} else if match := inTrace.FindStringSubmatch(raised.StackTrace); match != nil {
			e.Line, _ = strconv.Atoi(match[1])
		}
	}
	if limit != nil {
		e.Cause, e.TimedOut = limit.Error(), !errors.Is(limit, errMemory)
	}
	return e
}

func bounded(message string) string {
	if len(message) > maxMessage {
		return fmt.Sprintf("(a message of %d bytes, which is too long to show)", len(message))
	}
	return message
}
