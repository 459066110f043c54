package codec

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/rpc"
)

// upstream is what Argo CD's files say. Messages go by PACKAGE.NAME, and methods by their procedures.
type upstream struct {
	*testing.T
	messages map[string]map[string]upstreamField
	methods  map[string]upstreamMethod
	// jsonNames go by GOPACKAGE.NAME.NUMBER, and goPackages has the Go package of each message.
	jsonNames, goPackages map[string]string
	compared              map[string]bool
}

type upstreamField struct{ label, kind, name string }

type upstreamMethod struct {
	request, response string
	uploads, streams  bool
	routes            []rpc.Route
}

var (
	protoComment = regexp.MustCompile(`(?m)(^|\s)//.*$`)
	protoPackage = regexp.MustCompile(`(?m)^package [\w.]*?(\w+);`)
	protoBlock   = regexp.MustCompile(`(?m)^\s*(message|service) (\w+)\s*\{`)
	protoField   = regexp.MustCompile(`(?:(optional|required|repeated)\s+)?(map\s*<[^>]*>|[\w.]+)\s+(\w+)\s*=\s*(\d+)`)
	protoMethod  = regexp.MustCompile(`^(\w+)\s*\(\s*(stream )?([\w.]+)\s*\)\s*returns\s*\(\s*(stream )?([\w.]+)\s*\)`)
	protoRoute   = regexp.MustCompile(`\b(get|put|post|patch|delete)\s*[:=]\s*"([^"]+)"(?:\s*body\s*:\s*"([^"]+)")?`)
	goStruct     = regexp.MustCompile(`(?ms)^type (\w+) struct \{\n(.*?)^\}`)
	goNumber     = regexp.MustCompile(`protobuf:"\w+,(\d+)`)
	goJSON       = regexp.MustCompile(` *json:"([^",]*)`)
)

func (u *upstream) each(checkout string, read func(dir, text string), patterns ...string) {
	for _, pattern := range patterns {
		names, _ := filepath.Glob(filepath.Join(checkout, pattern))
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				u.Fatal(err)
			}
			read(filepath.Base(filepath.Dir(name)), string(text))
		}
	}
}

func qualified(pkg, name string) string {
	words := append([]string{pkg}, strings.Split(name, ".")...)
	return strings.Join(words[len(words)-2:], ".")
}

func (u *upstream) readProto(dir, text string) {
	text = protoComment.ReplaceAllString(text, "")
	pkg := protoPackage.FindStringSubmatch(text)[1]
	bodies := protoBlock.Split(text, -1)[1:]
	for i, block := range protoBlock.FindAllStringSubmatch(text, -1) {
		name := pkg + "." + block[2]
		if block[1] == "message" {
			u.messages[name], u.goPackages[name] = map[string]upstreamField{}, dir
			for _, f := range protoField.FindAllStringSubmatch(bodies[i], -1) {
				u.messages[name][f[4]] = upstreamField{f[1], f[2], f[3]}
			}
			continue
		}
		for _, body := range strings.Split(bodies[i], "rpc ")[1:] {
			head := protoMethod.FindStringSubmatch(body)
			m := upstreamMethod{request: qualified(pkg, head[3]), response: qualified(pkg, head[5]), uploads: head[2] != "", streams: head[4] != ""}
			for _, route := range protoRoute.FindAllStringSubmatch(body, -1) {
				m.routes = append(m.routes, rpc.Route{Verb: strings.ToUpper(route[1]), Path: route[2], Body: route[3]})
			}
			u.methods[name+"/"+head[1]] = m
		}
	}
}

func (u *upstream) readGo(dir, text string) {
	for _, s := range goStruct.FindAllStringSubmatch(text, -1) {
		for line := range strings.Lines(s[2]) {
			if number, name := goNumber.FindStringSubmatch(line), goJSON.FindStringSubmatch(line); number != nil && name != nil {
				u.jsonNames[dir+"."+s[1]+"."+number[1]] = name[1]
			}
		}
	}
}

// compare checks one of our structs. Of a reply, every field that is required must be sent.
func (u *upstream) compare(t reflect.Type, name string, reply bool) {
	theirs, key := u.messages[name], fmt.Sprint(t, name, reply)
	if u.compared[key] || theirs == nil && (Generated(t) || t.NumField() == 0 || t.Name() == "JSON") {
		return
	}
	u.compared[key] = true
	pkg, short, _ := strings.Cut(name, ".")
	sent := map[string]bool{}
	for _, f := range NumberedFields(t) {
		number := fmt.Sprint(f.Number)
		want, ours := theirs[number], Bare(f.Type)
		sent[number] = f.Required || f.Type.Kind() == reflect.Struct
		repeated, kind := ours.Kind() == reflect.Slice && !isBytes(ours), want.kind
		if _, item, isMap := strings.Cut(kind, ","); isMap && ours.Kind() == reflect.Map {
			kind, ours = strings.Trim(item, " >"), Bare(ours.Elem())
		} else if repeated {
			ours = Bare(ours.Elem())
		}
		jsonName, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		wantJSON, tagged := u.jsonNames[u.goPackages[name]+"."+short+"."+number]
		switch scalar := slices.Contains([]string{"string", "bytes", "bool", "int32", "int64"}, kind); {
		// A method may share its request with its next version.
		case want.name == "" && (Generated(t) || u.messages[name+"V2"][number].name != ""):
		case !strings.Contains(strings.ToLower(f.Tag.Get("protobuf"))+",", "name="+strings.ToLower(want.name)+",") && !Generated(t),
			repeated != (want.label == "repeated"), scalar == (ours.Kind() == reflect.Struct),
			scalar && kind != ours.Kind().String() && (kind != "bytes" || !isBytes(ours)):
			u.Errorf("%s.%s is %s `%s`, but field %s of %s is %v", t, f.Name, f.Type, f.Tag, number, name, want)
		case tagged && jsonName != wantJSON:
			u.Errorf("%s.%s is %q in JSON, not %q", t, f.Name, jsonName, wantJSON)
		case !scalar:
			u.compare(ours, qualified(pkg, kind), reply)
		}
	}
	for number, f := range theirs {
		if reply && f.label == "required" && !sent[number] {
			u.Errorf("%s does not always send %s, which %s requires", t, f.name, name)
		}
	}
}

func TestMethodsEqualArgoCDs(t *testing.T) {
	checkout := os.Getenv("ARGOCD_CHECKOUT")
	if checkout == "" {
		t.Skip("set ARGOCD_CHECKOUT to a checkout of Argo CD v3.5.1 to compare with it")
	}
	u := &upstream{t, map[string]map[string]upstreamField{}, map[string]upstreamMethod{}, map[string]string{}, map[string]string{}, map[string]bool{}}
	u.each(checkout, u.readProto, "server/*/*.proto", "server/settings/oidc/*.proto", "pkg/apis/application/v1alpha1/generated.proto")
	u.each(checkout, func(_, text string) { u.readProto("apiclient", text) }, "reposerver/repository/*.proto")
	u.each(checkout, u.readGo, "pkg/apiclient/*/*.pb.go", "server/settings/oidc/*.pb.go", "reposerver/apiclient/*.pb.go", "pkg/apis/application/v1alpha1/*.go")
	for _, m := range rpc.Methods() {
		theirs, known := u.methods[m.Name]
		if m.Own() {
			continue
		} else if !known || theirs.streams != m.Streams || theirs.uploads != m.Uploads {
			t.Errorf("%s is not Argo CD's %+v", m.Name, theirs)
			continue
		}
		for _, route := range theirs.routes {
			// Where two of its methods have one route, one of ours is enough.
			if !slices.ContainsFunc(rpc.Methods(), func(other *rpc.Method) bool {
				return other.Request == m.Request && slices.Contains(other.Routes, route)
			}) {
				t.Errorf("%s lacks the route %v", m.Name, route)
			}
		}
		u.compare(m.Request, theirs.request, false)
		u.compare(m.Response, theirs.response, true)
	}
}
