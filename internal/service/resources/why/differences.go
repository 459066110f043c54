package why

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

const maxValue = 60

func (f Facts) differences() []rpc.Reason {
	var modified []rpc.Reason
	for _, d := range f.Differences {
		if d.State != rpc.DiffModified {
			continue
		}
		reason := rpc.Reason{Topic: rpc.TopicDiff, Text: fmt.Sprint(d.Key) + " differs from Git", Objects: []manifest.Key{d.Key}}
		if d.Note != "" {
			reason.Text += ", and " + d.Note
		}
		// What someone has changed in the cluster is the news.
		fields := slices.Clone(d.Fields)
		slices.SortStableFunc(fields, func(a, b rpc.FieldDiff) int { return rank(a) - rank(b) })
		for _, field := range fields {
			reason.Details = append(reason.Details, f.field(field))
		}
		reason.Text, reason.Details, reason.Fields = sentence(reason.Text), some(reason.Details, "field"), fields[:min(len(fields), shown+1)]
		modified = append(modified, reason)
	}
	return slices.Concat(
		atMost(modified, rpc.TopicDiff, "object", "moor app diff "+f.Name),
		f.listed(rpc.DiffMissing, "in Git and not in the cluster"),
		f.listed(rpc.DiffExtra, "in the cluster and no longer in Git"))
}

func rank(field rpc.FieldDiff) int {
	if field.Drift {
		return 0
	}
	return 1
}

// listed makes one reason of all objects in a state.
func (f Facts) listed(state rpc.DiffState, where string) []rpc.Reason {
	reason := rpc.Reason{Topic: rpc.TopicDiff}
	var note string
	for _, d := range f.Differences {
		if d.State == state {
			note = d.Note
			reason.Objects, reason.Details = append(reason.Objects, d.Key), append(reason.Details, oneLine(because(fmt.Sprint(d.Key), d.Note), maxText))
		}
	}
	switch n := len(reason.Objects); n {
	case 0:
		return nil
	case 1:
		reason.Text, reason.Details = sentence(strings.TrimSuffix(reason.Objects[0].String()+" is "+where+"; "+note, "; ")), nil
	default:
		reason.Text, reason.Details = fmt.Sprintf("%d objects are %s.", n, where), some(reason.Details, "object")
		reason.Objects = reason.Objects[:min(n, shown+1)]
	}
	return []rpc.Reason{reason}
}

func (f Facts) field(d rpc.FieldDiff) string {
	path, reordered := strings.CutSuffix(oneLine(d.Path, maxText/2), " (order)")
	live, git := value(d.Live), value(d.Git)
	var text string
	switch {
	case reordered:
		text = path + " is in another order than in Git"
	case d.Live == nil:
		return path + " is not set, and Git says " + git
	case d.Git == nil:
		text = path + " is " + live + ", and Git does not set it"
	case live == git:
		text = path + " has another value than in Git"
	default:
		text = path + " is " + live + ", and Git says " + git
	}
	switch {
	case d.Drift && d.Time != nil:
		return fmt.Sprintf("%s (changed by %s %s)", text, oneLine(d.Manager, maxValue), f.ago(d.Time.Time))
	case d.Drift:
		return fmt.Sprintf("%s (changed by %s)", text, oneLine(d.Manager, maxValue))
	case d.Manager != "":
		return text + " (changed in Git)"
	}
	return text
}

func value(v any) string {
	if v == manifest.Masked {
		return "a secret"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // It was decoded from JSON.
	return oneLine(text.String(), maxValue)
}
