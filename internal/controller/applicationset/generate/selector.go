package generate

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"github.com/moorcd/moor/internal/controller/template"
)

// selector is a label selector over rows. Its values may be any text, such as a server's address.
type selector []metav1.LabelSelectorRequirement

func parseSelector(written *metav1.LabelSelector) (selector, error) {
	if written == nil {
		return nil, nil
	}
	written = written.DeepCopy()
	if err := template.ReleaseAll(written); err != nil {
		return nil, err
	}
	parsed := written.MatchExpressions
	for _, key := range slices.Sorted(maps.Keys(written.MatchLabels)) {
		parsed = append(parsed, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{written.MatchLabels[key]}})
	}
	for _, requirement := range parsed {
		anyValue := validation.LabelSelectorValidationOptions{AllowInvalidLabelValueInSelector: true}
		if errs := validation.ValidateLabelSelectorRequirement(requirement, anyValue, nil); len(errs) > 0 {
			return nil, fmt.Errorf("%q: %w", requirement.Key, errs[0])
		}
	}
	return parsed, nil
}

func (s selector) filter(rows []row) (kept []row, err error) {
	if len(s) == 0 {
		return rows, nil
	}
	for _, params := range rows {
		flat, err := flatten(params)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(s, func(r metav1.LabelSelectorRequirement) bool { return !meets(flat, r) }) {
			kept = append(kept, params)
		}
	}
	return kept, nil
}

func meets(flat map[string]string, requirement metav1.LabelSelectorRequirement) bool {
	value, present := flat[requirement.Key]
	switch listed := present && slices.Contains(requirement.Values, value); requirement.Operator {
	case metav1.LabelSelectorOpIn:
		return listed
	case metav1.LabelSelectorOpNotIn:
		return !listed
	case metav1.LabelSelectorOpExists:
		return present
	default:
		return !present
	}
}
