package command

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/words"
)

// Output is the value of an --output flag.
type Output struct {
	Form  string
	forms []string
}

// Bind adds the flag. The first form is the default, and json and yaml are always allowed.
func (o *Output) Bind(cmd *cobra.Command, forms ...string) {
	o.Form, o.forms = forms[0], forms
	for _, form := range []string{"json", "yaml"} {
		if !slices.Contains(forms, form) {
			o.forms = append(o.forms, form)
		}
	}
	cmd.Flags().VarP(o, "output", "o", "one of "+strings.Join(o.forms, ", "))
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(o.forms, cobra.ShellCompDirectiveNoFileComp))
}

func (o *Output) String() string { return o.Form }

// Type implements pflag.Value.
func (o *Output) Type() string { return "form" }

// Set implements pflag.Value.
func (o *Output) Set(form string) error {
	if !slices.Contains(o.forms, form) {
		return fmt.Errorf("it is none of %s", strings.Join(o.forms, ", "))
	}
	o.Form = form
	return nil
}

// Print writes a value as JSON or YAML. For any other form it calls forPeople.
func (o *Output) Print(w io.Writer, value any, forPeople func() error) error {
	if o.Form != "json" && o.Form != "yaml" {
		return forPeople()
	}
	data, err := json.MarshalIndent(value, "", "  ")
	if err == nil && o.Form == "yaml" {
		data, err = yaml.JSONToYAML(data)
	} else {
		data = append(data, '\n')
	}
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// Table writes rows in aligned columns. The first row is usually the heading.
func Table(w io.Writer, rows [][]string) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = words.Plain(cell)
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // A Builder never fails.
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}
