package template

import (
	"math"
	"reflect"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
)

// cost is in floats, so that no product overflows.
type cost struct{ bytes, steps float64 }

// estimate bounds the cost of the functions that can need far more than the size of their arguments.
// The arguments have the function's own types, with variadic ones as one slice.
func estimate(function string, arguments []any, size Size) cost {
	number := func(i int) float64 { return math.Abs(float64(arguments[i].(int))) }
	text := func(i int) string { return arguments[i].(string) }
	length := func(i int) float64 { return float64(len(text(i))) }
	count := func(i int, part string) float64 { return float64(strings.Count(text(i), part) + 1) }

	switch strings.ToLower(strings.TrimPrefix(function, "must")) {
	case "until":
		return sequence(0, arguments[0].(int), 1)
	case "untilstep":
		return sequence(arguments[0].(int), arguments[1].(int), arguments[2].(int))
	case "seq":
		switch n := arguments[0].([]int); len(n) {
		case 1:
			return sequence(1, n[0], 1)
		case 2:
			return sequence(n[0], n[1], 1)
		case 3:
			return sequence(n[0], n[2], n[1])
		}
	case "repeat":
		return cost{bytes: number(0) * length(1)}
	case "indent", "nindent":
		return cost{bytes: number(0) * count(1, "\n")}
	case "randalphanum", "randalpha", "randascii", "randnumeric", "randbytes":
		return cost{bytes: number(0) * 4, steps: number(0) * 16}
	case "replace":
		return cost{bytes: count(2, text(0)) * length(1)}
	case "wrapwith":
		return cost{bytes: length(1) * length(2)}
	case "join":
		return cost{bytes: length(0) * float64(size.values)}
	case "split", "splitlist":
		return cost{bytes: count(1, text(0)) * 64}
	case "splitn":
		return cost{bytes: count(2, text(0)) * 64}
	case "trimall":
		return cost{steps: length(0) * length(1) / bytesPerStep}
	case "fromjson", "fromyaml", "fromyamlarray":
		return cost{bytes: length(0) * 32, steps: length(0)}
	case "printf":
		return formatting(text(0), size)
	case "uniq":
		if list := reflect.ValueOf(arguments[0]); list.Kind() == reflect.Slice {
			return cost{steps: float64(list.Len()) * float64(size.values+size.text/bytesPerStep)}
		}
	case "without":
		return cost{steps: float64(len(arguments[1].([]any))) * float64(size.values)}
	case "regexmatch", "regexfind":
		return cost{steps: matching(text(0), text(1))}
	case "regexfindall", "regexsplit":
		return cost{bytes: length(1) * 32, steps: matching(text(0), text(1))}
	case "regexreplaceall", "regexreplaceallliteral":
		return cost{bytes: (length(1) + 1) * length(2), steps: matching(text(0), text(1))}
	case "bcrypt", "htpasswd", "derivepassword":
		return cost{steps: maxSteps / 100}
	case "genprivatekey", "genca", "gencawithkey", "genselfsignedcert", "genselfsignedcertwithkey", "gensignedcert", "gensignedcertwithkey":
		return cost{steps: maxSteps / 10}
	}
	return cost{}
}

func sequence(from, to, step int) cost {
	// Near the end of the integers a count wraps around, and never ends.
	if max(math.Abs(float64(from)), math.Abs(float64(to)), math.Abs(float64(step))) > 1<<60 {
		return cost{bytes: math.Inf(1)}
	}
	return cost{bytes: 64 * math.Abs(float64(to-from)) / max(1, math.Abs(float64(step)))}
}

var (
	formatVerb  = regexp.MustCompile(`%[^a-zA-Z%]*`)
	formatWidth = regexp.MustCompile(`\d+|\*`)
)

// formatting allows for widths, which apply to each value in a list, and for verbs that repeat an argument.
func formatting(format string, size Size) (c cost) {
	const widest = 1e6
	c.bytes = float64(strings.Count(format, "[")) * float64(size.Bytes())
	for _, verb := range formatVerb.FindAllString(format, -1) {
		for _, written := range formatWidth.FindAllString(verb, -1) {
			width, err := strconv.ParseFloat(written, 64)
			if err != nil {
				width = widest
			}
			c.bytes += width * float64(size.values)
		}
	}
	return c
}

func matching(pattern, text string) float64 {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0
	}
	compiled, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0
	}
	return float64(len(compiled.Inst)) * float64(len(text)/4+stepsPerNode)
}
