package process_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/test/sandbox/process"
)

// family is a program with a child. Both hold standard output, so its end shows that both have gone.
func family(output io.Writer) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", "sleep 600 & echo started; wait")
	cmd.Stdout = output
	return cmd
}

func TestMain(m *testing.M) {
	if os.Getenv("PLAY_PARENT") == "" {
		os.Exit(m.Run())
	}
	dir, remove, err := process.TempDir("process-test-")
	if err != nil {
		panic(err)
	}
	defer remove()
	fmt.Println(dir)
	if err := process.Run(context.Background(), family(os.Stdout)); err != nil {
		panic(err)
	}
}

func pipe(t *testing.T) (*bufio.Reader, *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	if err := r.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	return bufio.NewReader(r), w
}

func readLine(t *testing.T, r *bufio.Reader) string {
	t.Helper()
	line, err := r.ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(line)
}

func TestKillEndsDescendants(t *testing.T) {
	r, w := pipe(t)
	p, err := process.Start(family(w))
	if err != nil {
		t.Fatal(err)
	}
	_ = w.Close()
	readLine(t, r)
	p.Kill()
	if _, err := io.ReadAll(r); err != nil {
		t.Errorf("a descendant is still running: %v", err)
	}
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	r, w := pipe(t)
	parent := exec.Command(os.Args[0])
	parent.Env, parent.Stdout = append(os.Environ(), "PLAY_PARENT=1"), w
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	_ = w.Close()
	dir := readLine(t, r)
	readLine(t, r)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	if _, err := io.ReadAll(r); err != nil {
		t.Errorf("a descendant is still running: %v", err)
	}
	limit := time.After(time.Minute)
	for _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist); _, err = os.Stat(dir) {
		select {
		case <-limit:
			t.Fatalf("%s is still there", dir)
		case <-time.After(10 * time.Millisecond):
		}
	}
}
