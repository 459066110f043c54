package codec

import (
	"encoding/json"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
)

type outcome struct {
	want    sample
	problem string
}

func TestDecodeJSON(t *testing.T) {
	for body, c := range map[string]outcome{
		` `: {},
		`{"name": "a\"[", "count": 9007199254740993, "unknown": [null]}`: {want: sample{Name: `a"[`, Count: 9007199254740993}},
		`{"name": "7", "count": "9007199254740993", "items": [{"numbers": ["1", 2]}]}`: {
			want: sample{Name: "7", Count: 9007199254740993, Items: []*sample{{Numbers: []int32{1, 2}}}}},
		`{"any": [null,"1"]}`:              {want: sample{Any: &argo.JSON{Raw: []byte(`[null,"1"]`)}}},
		`{"inner": {"items": [{}, null]}}`: {problem: "inner.items[1] is null"},
		`{"count": "hunter2"}`:             {problem: "count must be a whole number"},
		`{"inner": {"cascade": "no"}}`:     {problem: "inner.cascade must be true or false"},
		`[]`:                               {problem: "it must be an object"},
		`{"name": hunter2}`:                {problem: "not valid JSON at byte 10"},
		`{"name": "a\`:                     {problem: "cut short"},
		`]]]{`:                             {problem: "not valid JSON at byte 1"},

		strings.Repeat(`{"inner":`, maxDepth+1):                {problem: "deeper than the limit"},
		`{"items": [` + strings.Repeat(`0,`, maxItems) + `0]}`: {problem: "more than the limit"},
		strings.Repeat(`{}`, maxItems+1):                       {problem: "more than the limit"},
	} {
		var got sample
		verify(t, body, DecodeJSON([]byte(body), func() (any, error) { return &got, nil }), c.problem, c.want, got)
	}
}

func TestDecodeQuery(t *testing.T) {
	for text, c := range map[string]outcome{
		"name=a%2Fb+c&unknown=1&name.x=1&*=1":     {want: sample{Name: "a/b c"}},
		"total=3&cascade=false&cascade=false":     {want: sample{Count: 3, Cascade: new(false)}},
		"numbers=2&numbers=1&inner.inner.name=x":  {want: sample{Numbers: []int32{2, 1}, Inner: &sample{Inner: &sample{Name: "x"}}}},
		"labels[a.b/c]=d&data=_w==":               {want: sample{Labels: map[string]string{"a.b/c": "d"}, Data: []byte{0xff}}},
		"since=1970-01-01T00:01:00Z":              {want: sample{Since: new(metav1.Unix(60, 0))}},
		"since.seconds=60&since.nanos=5":          {want: sample{Since: new(metav1.Unix(60, 5))}},
		strings.Repeat("inner.", 5000) + "name=a": {},
		"cascade=no":                 {problem: "cascade must be true or false"},
		"cascade=":                   {problem: "cascade must be true or false"},
		"cascade=false&cascade=true": {problem: "cascade is given twice"},
		"numbers=4294967296":         {problem: "numbers must be a whole number"},
		"since=now":                  {problem: "since must be a time"},
		"items=1":                    {problem: "items cannot be given in a URL"},
	} {
		query, err := url.ParseQuery(text)
		if err != nil {
			t.Fatal(err)
		}
		var got sample
		verify(t, text, DecodeQuery(query, &got), c.problem, c.want, got)
	}
}

func TestAQuerySurvives(t *testing.T) {
	sent := sample{
		Name: "left out", Count: -1, Cascade: new(false), Numbers: []int32{0, 1}, Labels: map[string]string{"a": "&"},
		Inner: &sample{Name: "a=b;c"}, Since: new(metav1.NewTime(time.Unix(60, 0))), Data: []byte{0xff},
	}
	query, err := EncodeQuery(&sent, "name")
	if err != nil {
		t.Fatal(err)
	}
	var got sample
	sent.Name = ""
	verify(t, query.Encode(), DecodeQuery(query, &got), "", sent, got)
}

func TestRoutesNameFieldsThatExist(t *testing.T) {
	for _, m := range rpc.Methods() {
		if m.Own() && len(m.Routes) == 0 {
			t.Errorf("%s can be reached neither by REST nor by gRPC", m.Name)
		}
		for _, route := range m.Routes {
			for _, segment := range append(route.Segments(), rpc.Segment{Field: route.Body}) {
				if segment.Field != "" && TypeAt(m.Request, segment.Field) == nil {
					t.Errorf("%s: %s has no field %s", route.Path, m.Request, segment.Field)
				}
			}
		}
	}
}

func TestSelect(t *testing.T) {
	app := argo.Application{ObjectMeta: metav1.ObjectMeta{Name: "shop", Labels: map[string]string{"a": "1", "b": "2"}}}
	app.Spec.Project = "p"
	app.Spec.Source = &argo.ApplicationSource{
		Helm:   &argo.ApplicationSourceHelm{ValuesObject: &runtime.RawExtension{Raw: []byte(`{"x": 9007199254740993, "y": 2}`)}},
		Plugin: &argo.ApplicationSourcePlugin{Parameters: []argo.ApplicationSourcePluginParameter{{Name: "n", OptionalArray: &argo.OptionalArray{Array: []string{"v"}}}}},
	}
	list := &argo.ApplicationList{ListMeta: metav1.ListMeta{Continue: "next"}, Items: []argo.Application{app}}
	before := list.DeepCopy()
	for fields, want := range map[string]string{
		"items.metadata.name, items.spec.project":            `{"metadata":{"name":"shop"},"spec":{"project":"p"}}`,
		"items.metadata.labels.a,items.nothing":              `{"metadata":{"labels":{"a":"1"}}}`,
		"items.metadata.labels,items.metadata.labels.a":      `{"metadata":{"labels":{"a":"1","b":"2"}}}`,
		"items.operation.sync,items.metadata.namespace":      `{"metadata":{}}`,
		"items.spec.source.helm.valuesObject.x":              `{"spec":{"source":{"helm":{"valuesObject":{"x":9007199254740993}}}}}`,
		"items.spec.source.plugin.parameters.array":          `{"spec":{"source":{"plugin":{"parameters":[{"array":["v"]}]}}}}`,
		"-items.spec,items.status,items.metadata.labels.b,,": `{"metadata":{"labels":{"a":"1"},"name":"shop"}}`,
	} {
		got, err := json.Marshal(Select(fields).Apply(list))
		if want = `{"items":[` + want + `],"metadata":{"continue":"next"}}`; string(got) != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", fields, got, err, want)
		}
	}
	if Select("").Apply(list) != any(list) || !reflect.DeepEqual(list, before) {
		t.Error("the reply was changed")
	}
}
