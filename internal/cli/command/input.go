package command

import (
	"fmt"
	"io"
	"os"

	"github.com/moorcd/moor/internal/manifest"
)

// maxInput is more than a ConfigMap or a Secret can hold.
const maxInput = 2 << 20

// Input returns the text of a file in UTF-8, or that of the input if the name is empty or "-". A person is told what to enter.
func (s Streams) Input(name, what string) ([]byte, error) {
	from := s.In
	if name != "" && name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	} else if IsTerminal(s.In) {
		_, _ = fmt.Fprintf(s.Err, "Enter %s, and then Ctrl-D.\n", what)
	}
	data, err := io.ReadAll(io.LimitReader(from, maxInput+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxInput {
		return nil, fmt.Errorf("the input is larger than %d MiB; it should be %s", maxInput>>20, what)
	}
	return manifest.Text(data)
}
