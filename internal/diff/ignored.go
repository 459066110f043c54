package diff

// Ignored returns the paths in body that the rules' pointers and jq expressions pick. A path need not exist.
func (rules Rules) Ignored(body map[string]any) ([][]string, error) {
	var all [][]string
	for _, r := range rules {
		paths, err := r.paths(body)
		if err != nil {
			return nil, err
		}
		all = append(all, paths...)
	}
	return all, nil
}
