package words

import "testing"

func TestWords(t *testing.T) {
	names := []string{"a", "b", "c"}
	for name, c := range map[string]struct{ got, want string }{
		"a count of none":      {Count(0, "app"), "0 apps"},
		"a count of one":       {Count(1, "app"), "1 app"},
		"a count of two":       {Count(2, "bad value"), "2 bad values"},
		"no names":             {Some(nil, 2), ""},
		"names that fit":       {Some(names, 3), "a, b, c"},
		"a name too many":      {Some(names, 2), "a, b and 1 more"},
		"text that fits":       {Shorten("abcdef", 6), "abcdef"},
		"a byte too many":      {Shorten("abcdefg", 6), "abc…"},
		"a cut in a character": {Shorten("ééééé", 6), "é…"},
		"visible text":         {Plain("é …"), "é …"},
		"control characters":   {Plain("a\n\x1b[2J\u009bb"), "a  [2J b"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
}
