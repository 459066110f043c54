package rpc

// The terminal is a WebSocket with Argo CD's parameters and messages. Its method is not among Methods, since no other protocol can carry its input.
var (
	TerminalPage = page("GET /terminal", "Opens a shell in a container of an app, as a WebSocket, if exec.enabled is set.")
	// ShellPage has a policy for styles of its own.
	ShellPage    = page("GET /shell", "Returns the web UI's terminal.").ofUI()
	OpenTerminal = Stream[TerminalRequest, TerminalMessage]{&Method{Name: "moor.TerminalService/Open", Streams: true}}
)

// TerminalRequest picks a container. An empty Container is the pod's usual one, and a Shell that exec.shells lacks is no wish.
type TerminalRequest struct {
	App, AppNamespace, Project string
	Namespace, Pod, Container  string
	Shell                      string
	// Input has what the user does.
	Input <-chan TerminalMessage
}

// The operations of a terminal's messages.
const (
	TerminalKeys   = "stdin"
	TerminalResize = "resize"
	TerminalOutput = "stdout"
	// TerminalError is the last message of a terminal that was refused or has failed.
	TerminalError = "error"
)

// TerminalMessage goes either way.
type TerminalMessage struct {
	Operation string `json:"operation"`
	Data      string `json:"data"`
	Rows      uint16 `json:"rows,omitempty"`
	Columns   uint16 `json:"cols,omitempty"`
}
