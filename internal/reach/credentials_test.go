package reach

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
)

func TestCredentialsNeverShow(t *testing.T) {
	login := Credentials{Secret: "shop", Username: "hunter1", Password: "hunter2"}
	for _, value := range []any{login, &login, struct{ Login Credentials }{login}, []Credentials{login}} {
		var out strings.Builder
		fmt.Fprintf(&out, "%v %+v %#v %s %q", value, value, value, value, value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "login", value)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "login", value)
		if strings.Contains(out.String(), "hunter") || !strings.Contains(out.String(), "Secret shop") {
			t.Errorf("%T shows as %s", value, &out)
		}
	}
}
