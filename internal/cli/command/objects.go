package command

import (
	"fmt"
	"io"
	"os"
	"strings"

	"sigs.k8s.io/json"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
)

// ReadObjects reads a file, or standard input for -, that holds only objects of one of Argo CD's kinds, and at least one.
// An unknown field is an error: a limit that is spelt wrongly would silently be none.
func ReadObjects[T any](streams Streams, file, kind string) (list []*T, err error) {
	var data []byte
	switch {
	case file == "-":
		file = "standard input"
		data, err = io.ReadAll(streams.In)
	case strings.HasPrefix(file, "http://") || strings.HasPrefix(file, "https://"):
		err = fmt.Errorf("%s is a URL; download it, or pipe it in and give - for the file", manifest.RedactURL(file))
	default:
		data, err = os.ReadFile(file)
	}
	if err != nil {
		return nil, err
	}
	objects, err := manifest.Decode(file, data)
	if err != nil {
		return nil, err
	} else if len(objects) == 0 {
		return nil, fmt.Errorf("%s holds no %s", file, kind)
	}
	for _, o := range objects {
		if o.Group != argo.GroupVersion.Group || o.Kind != kind {
			return nil, fmt.Errorf("%s is no %s", o.Describe(), kind)
		}
		into := new(T)
		if unknown, err := json.UnmarshalStrict(o.JSON, into, json.DisallowUnknownFields); err != nil {
			return nil, fmt.Errorf("%s: %w", o.Describe(), tool.FieldError(err))
		} else if len(unknown) > 0 {
			return nil, fmt.Errorf("%s: %w; check its spelling and indentation", o.Describe(), unknown[0])
		}
		list = append(list, into)
	}
	return list, nil
}
