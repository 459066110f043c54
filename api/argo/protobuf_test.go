package argo

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// structs returns every struct of this package that the kinds are made of.
func structs() map[string]reflect.Type {
	found := map[string]reflect.Type{}
	own := reflect.TypeFor[Application]().PkgPath()
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		switch kind := t.Kind(); {
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			visit(t.Elem())
		case kind == reflect.Struct && t.PkgPath() == own && found[t.Name()] == nil:
			found[t.Name()] = t
			for field := range t.Fields() {
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[ApplicationList]())
	visit(reflect.TypeFor[AppProjectList]())
	visit(reflect.TypeFor[ApplicationSetList]())
	return found
}

// numbers returns a struct's protobuf names by field number, and fails the test if a number is missing or repeated.
func numbers(t *testing.T, message reflect.Type) map[int]string {
	t.Helper()
	tag := regexp.MustCompile(`^(?:bytes|varint),([1-9]\d*),(?:opt|rep),name=(\w+)$`)
	names := map[int]string{}
	for field := range message.Fields() {
		text := field.Tag.Get("protobuf")
		if text == "" && (field.Tag.Get("json") == "-" || field.Type == reflect.TypeFor[metav1.TypeMeta]()) {
			continue
		}
		match := tag.FindStringSubmatch(text)
		if match == nil {
			t.Errorf("%s.%s has the protobuf tag %q", message.Name(), field.Name, text)
			continue
		}
		number, _ := strconv.Atoi(match[1])
		if other, taken := names[number]; taken {
			t.Errorf("%s.%s has number %d, as %s has", message.Name(), field.Name, number, other)
		}
		names[number] = match[2]
	}
	return names
}

func TestEveryFieldHasItsOwnProtobufNumber(t *testing.T) {
	for name, message := range structs() {
		if len(numbers(t, message)) == 0 {
			t.Errorf("%s has no numbered field", name)
		}
	}
}

func TestProtobufNumbersEqualArgoCDs(t *testing.T) {
	checkout := os.Getenv("ARGOCD_CHECKOUT")
	if checkout == "" {
		t.Skip("set ARGOCD_CHECKOUT to a checkout of Argo CD v3.5.1 to compare with it")
	}
	proto, err := os.ReadFile(filepath.Join(checkout, "pkg", "apis", "application", "v1alpha1", "generated.proto"))
	if err != nil {
		t.Fatal(err)
	}
	field := regexp.MustCompile(`(?m)^  [a-z].* (\w+) = (\d+);$`)
	all := structs()
	delete(all, "JSON") // Argo CD takes its own from Kubernetes.
	for name, message := range all {
		_, rest, _ := strings.Cut(string(proto), "\nmessage "+name+" {")
		body, _, _ := strings.Cut(rest, "\n}")
		want := map[int]string{}
		for _, match := range field.FindAllStringSubmatch(body, -1) {
			number, _ := strconv.Atoi(match[2])
			want[number] = match[1]
		}
		if diff := cmp.Diff(want, numbers(t, message)); diff != "" {
			t.Errorf("%s (-Argo CD +Moor):\n%s", name, diff)
		}
	}
}
