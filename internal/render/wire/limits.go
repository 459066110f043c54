package wire

import (
	"fmt"
	"time"
)

// Limits bound one render.
type Limits struct {
	// FileBytes bounds each file that is read.
	FileBytes int64
	// OutputBytes bounds the objects together, as JSON.
	OutputBytes int64
	// Objects bounds their number.
	Objects int
	// Time bounds the render, not counting the wait for a child.
	Time time.Duration
	// Memory bounds the child, in bytes.
	Memory int64
}

// LimitError says that a render passed one of its Limits.
type LimitError struct {
	// Problem names the limit and what passed it.
	Problem string
	// Setting is the key of the moor-cm ConfigMap that sets the limit.
	Setting string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("%s (setting %s in moor-cm)", e.Problem, e.Setting)
}

// FileError returns the error for a file over FileBytes.
func (l Limits) FileError(file string) *LimitError {
	return &LimitError{file + " is larger than the limit of " + size(l.FileBytes) + " for one file", "limits.fileSize"}
}

// OutputError returns the error for output over OutputBytes.
func (l Limits) OutputError() *LimitError {
	return &LimitError{"the rendered output is larger than the limit of " + size(l.OutputBytes), "limits.outputSize"}
}

// ObjectsError returns the error for more objects than Objects.
func (l Limits) ObjectsError() *LimitError {
	return &LimitError{fmt.Sprintf("the rendered output has more than the limit of %d objects", l.Objects), "limits.objects"}
}

// TimeError returns the error for a render that outlasted Time.
func (l Limits) TimeError() *LimitError {
	return &LimitError{"the render was stopped at its time limit of " + l.Time.String(), "limits.renderTime"}
}

// MemoryError returns the error for a render that outgrew Memory.
func (l Limits) MemoryError() *LimitError {
	return &LimitError{"the render was stopped at its memory limit of " + size(l.Memory), "limits.renderMemory"}
}

func size(n int64) string {
	unit := "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if n < 1024 || n%1024 != 0 {
			break
		}
		n, unit = n/1024, larger
	}
	return fmt.Sprintf("%d %s", n, unit)
}
