package report

import "io"

// StepsText writes steps that are no app's, in their order and as Text would.
func StepsText(w io.Writer, steps []Step, options TextOptions) error {
	p := &printer{TextOptions: options}
	for i := range steps {
		p.step(&steps[i], true)
	}
	_, err := io.WriteString(w, p.out.String())
	return err
}
