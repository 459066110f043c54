package benchmark

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// usage reads what some processes and their descendants take. It needs Linux.
type usage func() []int

func (u usage) family() []int {
	ids := u()
	for i := 0; i < len(ids); i++ {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", ids[i]))
		for _, list := range lists {
			text, _ := os.ReadFile(list)
			for word := range strings.FieldsSeq(string(text)) {
				ids = append(ids, int(number(word)))
			}
		}
	}
	return ids
}

func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

// cpuSeconds includes the children that have ended.
func (u usage) cpuSeconds() (seconds float64) {
	const ticksPerSecond = 100
	for _, id := range u.family() {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
		// After the name come the state and ten more fields, and then the times of the process and of its children.
		if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) >= 15 {
			for _, ticks := range fields[11:15] {
				seconds += number(ticks) / ticksPerSecond
			}
		}
	}
	return seconds
}

// mebibytes is the proportional set size, in which a page that several of them share counts once.
func (u usage) mebibytes() (total float64) {
	for _, id := range u.family() {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", id))
		if _, rest, found := strings.Cut(string(rollup), "\nPss:"); found {
			total += number(strings.Fields(rest)[0]) / 1024
		}
	}
	return total
}

// watchPeak samples the memory each second, until the function that it returns is called.
func (u usage) watchPeak() (end func() float64) {
	var ended atomic.Bool
	result := make(chan float64, 1)
	go func() {
		peak := 0.0
		for ; !ended.Load(); time.Sleep(time.Second) {
			peak = max(peak, u.mebibytes())
		}
		result <- peak
	}()
	return func() float64 {
		ended.Store(true)
		return <-result
	}
}

// settle returns once they have used under 5% of a core for two seconds, or after five minutes.
func (u usage) settle() {
	for range 150 {
		before := u.cpuSeconds()
		if time.Sleep(2 * time.Second); u.cpuSeconds()-before < 0.1 {
			return
		}
	}
}
