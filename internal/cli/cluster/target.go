package cluster

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/moorcd/moor/internal/rpc"
)

// These are Argo CD's names, so that either program can add a cluster again.
const (
	manager        = "argocd-manager"
	managerRole    = "argocd-manager-role"
	managerBinding = "argocd-manager-role-binding"
	tokenSuffix    = "-long-lived-token"
)

const (
	rbacGroup = "rbac.authorization.k8s.io"
	patience  = 30 * time.Second
)

type object = map[string]any

// target is the cluster that is being added, under the user's own login.
type target struct{ client *dynamic.DynamicClient }

func connect(config *rest.Config) (target, error) {
	config.UserAgent, config.QPS, config.Timeout, config.WarningHandler = "moor", -1, patience, rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	return target{client}, err
}

func (t target) resource(group, kind, namespace string) dynamic.ResourceInterface {
	return t.client.Resource(schema.GroupVersionResource{Group: group, Version: "v1", Resource: strings.ToLower(kind) + "s"}).Namespace(namespace)
}

func (t target) apply(ctx context.Context, log io.Writer, group, kind, namespace, name string, body object) error {
	o := &unstructured.Unstructured{Object: body}
	o.SetGroupVersionKind(schema.GroupVersionKind{Group: group, Version: "v1", Kind: kind})
	o.SetName(name)
	title := kind + " " + strings.TrimPrefix(namespace+"/"+name, "/")
	if _, err := t.resource(group, kind, namespace).Apply(ctx, name, o, metav1.ApplyOptions{FieldManager: "moor-cluster-add", Force: true}); err != nil {
		return fmt.Errorf("set up %s: %w", title, err)
	}
	_, _ = fmt.Fprintln(log, title, "is set up")
	return nil
}

// grant makes the manager's account, with all rights in some namespaces, or in the whole cluster if there are none.
func (t target) grant(ctx context.Context, log io.Writer, home string, namespaces []string) error {
	if err := t.apply(ctx, log, "", "ServiceAccount", home, manager, object{}); err != nil {
		return err
	}
	all := []any{"*"}
	role, rules := "Role", []any{object{"apiGroups": all, "resources": all, "verbs": all}}
	if len(namespaces) == 0 {
		role, rules, namespaces = "ClusterRole", append(rules, object{"nonResourceURLs": all, "verbs": all}), []string{""}
	}
	for _, namespace := range namespaces {
		if err := t.apply(ctx, log, rbacGroup, role, namespace, managerRole, object{"rules": rules}); err != nil {
			return err
		}
		if err := t.apply(ctx, log, rbacGroup, role+"Binding", namespace, managerBinding, object{
			"roleRef":  object{"apiGroup": rbacGroup, "kind": role, "name": managerRole},
			"subjects": []any{object{"kind": "ServiceAccount", "namespace": home, "name": manager}},
		}); err != nil {
			return err
		}
	}
	return nil
}

// token returns one that does not expire, which the cluster writes into a Secret.
func (t target) token(ctx context.Context, log io.Writer, namespace, account string) (string, error) {
	if _, err := t.resource("", "ServiceAccount", namespace).Get(ctx, account, metav1.GetOptions{}); err != nil {
		return "", fmt.Errorf("namespace %s: %w", namespace, err)
	}
	name := account + tokenSuffix
	if err := t.apply(ctx, log, "", "Secret", namespace, name, object{
		"metadata": object{"annotations": object{"kubernetes.io/service-account.name": account}}, "type": "kubernetes.io/service-account-token",
	}); err != nil {
		return "", err
	}
	var token []byte
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		secret, err := t.resource("", "Secret", namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		encoded, _, _ := unstructured.NestedString(secret.Object, "data", "token")
		token, err = base64.StdEncoding.DecodeString(encoded)
		return len(token) > 0, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		err = fmt.Errorf("the cluster has put no token into Secret %s/%s within %s; does its controller manager run?", namespace, name, patience)
	}
	return string(token), err
}

// published returns the address that a cluster gives for itself.
func (t target) published(ctx context.Context) (server string, trust rpc.ClusterTLS, err error) {
	info, err := t.resource("", "ConfigMap", "kube-public").Get(ctx, "cluster-info", metav1.GetOptions{})
	if err != nil {
		return "", trust, fmt.Errorf("namespace kube-public: %w; leave out --cluster-endpoint", err)
	}
	text, _, _ := unstructured.NestedString(info.Object, "data", "kubeconfig")
	file, err := clientcmd.Load([]byte(text))
	if err != nil || len(file.Clusters) == 0 {
		return "", trust, errors.New("ConfigMap kube-public/cluster-info names no cluster; leave out --cluster-endpoint")
	}
	first := file.Clusters[slices.Min(slices.Collect(maps.Keys(file.Clusters)))]
	return first.Server, rpc.ClusterTLS{CAData: first.CertificateAuthorityData}, nil
}
