package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/moorcd/moor/test/sandbox/programs"
)

// suggestion is something to try. The check runs the very commands that the guide prints.
type suggestion struct {
	title    string
	commands []string
	// After the commands, field of the object comes to be want.
	namespace, object, field, want string
}

func suggestions() []suggestion {
	return []suggestion{
		{
			title:     "Commit a change. Within seconds the Deployment has 4 replicas.",
			commands:  []string{"echo 'replicas: 4' > helm/production.yaml", "git commit -am 'Scale up'"},
			namespace: "helm", object: "deployment/helm-web", field: "{.status.readyReplicas}", want: "4",
		},
		{
			title:     "Scale a Deployment by hand. Moor puts it back to 2.",
			commands:  []string{"kubectl -n plain scale deployment/web --replicas=7"},
			namespace: "plain", object: "deployment/web", field: "{.spec.replicas}", want: "2",
		},
		{
			title:     "Delete something. Moor creates it again.",
			commands:  []string{"kubectl -n kustomize delete service/production-web"},
			namespace: "kustomize", object: "service/production-web", field: "{.spec.ports[0].port}", want: "80",
		},
	}
}

// setup returns the commands that prepare a shell for the suggestions.
func (d *demo) setup() []string {
	return []string{
		"export KUBECONFIG=" + quote(d.cluster.Kubeconfig),
		"export PATH=" + quote(filepath.Dir(d.cluster.Kubectl)) + `:"$PATH"`,
		"cd " + quote(d.workTree),
	}
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (d *demo) printGuide() {
	d.printf(`
All apps are Synced and Healthy. The control plane is real; its node is simulated, so pods are ready but run no container.

  Kubeconfig  %s
  kubectl     %s
  Git clone   %s (each commit is pushed for you)
  Moor        %s, log in %s

`, d.cluster.Kubeconfig, d.cluster.Kubectl, d.workTree, d.moor.URL, d.moor.LogFile)
	d.printCommands("In another terminal:", append(d.setup(), "kubectl -n "+controlNamespace+" get applications"))
	for i, s := range suggestions() {
		d.printCommands(fmt.Sprintf("%d. %s", i+1, s.title), append(s.commands, "kubectl -n "+s.namespace+" get "+s.object))
	}
}

func (d *demo) printCommands(title string, commands []string) {
	d.printf("%s\n\n    %s\n\n", title, strings.Join(commands, "\n    "))
}

func (d *demo) tryAll(ctx context.Context) error {
	for i, s := range suggestions() {
		title := fmt.Sprintf("Trying suggestion %d", i+1)
		if err := programs.Step(d.out, title, func() error { return d.try(ctx, s) }); err != nil {
			return fmt.Errorf("suggestion %d: %w", i+1, err)
		}
	}
	d.printf("Checking that the apps have settled ...\n")
	if err := d.awaitApps(ctx); err != nil {
		return err
	}
	d.printf("The demo works.\n")
	return nil
}

func (d *demo) try(ctx context.Context, s suggestion) error {
	script := strings.Join(append(d.setup(), s.commands...), "\n")
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Env = append(cmd.Environ(), "KUBECACHEDIR="+filepath.Join(d.cluster.Dir, "kubectl-cache"))
	if err := programs.Run(ctx, cmd); err != nil {
		return err
	}
	outcome := fmt.Sprintf("%s of %s is %s", s.field, s.object, s.want)
	err := d.until(ctx, outcome, func() (bool, error) {
		got, err := d.cluster.RunKubectl(ctx, nil, "get", "--namespace", s.namespace, s.object, "--ignore-not-found", "--output=jsonpath="+s.field)
		return got == s.want, err
	})
	if err == nil {
		d.printf("  %s\n", outcome)
	}
	return err
}
