package template

// Parts is Expand for a caller that escapes values itself. The parts are in turn the template's own text and a
// computed value. The first and the last are the template's.
func (l *Language) Parts(text string, row Row) ([]string, error) {
	out, err := l.run(text, row, l.missingKey)
	var parts []string
	whole, done := out.text.String(), 0
	for _, v := range out.values {
		parts, done = append(parts, whole[done:v.start], v.text), v.start+len(v.text)
	}
	return append(parts, whole[done:]), err
}

// Check says why a text is not a Go template, or nil.
func (l *Language) Check(text string) error {
	_, err := l.parseGo(text)
	return err
}
