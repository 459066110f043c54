package settings

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/moorcd/moor/api/argo"
)

type globalProject struct {
	name     string
	selector labels.Selector
}

// GlobalProjectsOf names the projects whose limits are added to a project's own.
func (s *Settings) GlobalProjectsOf(project *argo.AppProject) []string {
	var names []string
	for _, global := range s.globalProjects {
		if global.name != project.Name && global.selector.Matches(labels.Set(project.Labels)) {
			names = append(names, global.name)
		}
	}
	return names
}

func globalProjects(value string) ([]globalProject, error) {
	entries, err := fromYAML[[]struct {
		ProjectName   string               `json:"projectName"`
		LabelSelector metav1.LabelSelector `json:"labelSelector"`
	}](value)
	if err != nil {
		return nil, err
	}
	projects := make([]globalProject, len(entries))
	for i, entry := range entries {
		if projects[i].name = entry.ProjectName; entry.ProjectName == "" {
			return nil, fmt.Errorf("entry %d has no projectName", i+1)
		}
		if projects[i].selector, err = metav1.LabelSelectorAsSelector(&entry.LabelSelector); err != nil {
			return nil, fmt.Errorf("%s: labelSelector: %w", entry.ProjectName, err)
		}
	}
	return projects, nil
}
