package codec

import (
	"bytes"
	"errors"
	"math/rand"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
)

// messages returns the types that travel in protobuf.
func messages() (types []reflect.Type) {
	seen := map[reflect.Type]bool{}
	for _, m := range rpc.Methods() {
		for _, t := range []reflect.Type{m.Request, m.Response} {
			if !m.Own() && !seen[t] {
				seen[t], types = true, append(types, t)
			}
		}
	}
	return types
}

// scramble sets each field that travels in protobuf to a random value, or now and then leaves it.
func scramble(random *rand.Rand, v reflect.Value, depth int) {
	switch t := v.Type(); {
	case t == timeType:
		v.Set(reflect.ValueOf(metav1.Unix(random.Int63n(1<<32), 0)))
	case t == reflect.TypeFor[metav1.MicroTime]():
		v.Set(reflect.ValueOf(metav1.NewMicroTime(time.UnixMicro(random.Int63n(1 << 50)))))
	case t == reflect.TypeFor[intstr.IntOrString]():
		v.Set(reflect.ValueOf(intstr.FromInt32(random.Int31())))
	case t == reflect.TypeFor[runtime.RawExtension]():
		v.Set(reflect.ValueOf(runtime.RawExtension{Raw: []byte(`{"a":1}`)}))
	case t.Kind() == reflect.Pointer:
		scramble(random, made(v), depth)
	case t.Kind() == reflect.Struct:
		for _, f := range NumberedFields(t) {
			if f.Required || depth < 9 && random.Intn(4) > 0 {
				scramble(random, v.FieldByIndex(f.Index), depth+1)
			}
		}
	case t.Kind() == reflect.Bool:
		v.SetBool(random.Intn(2) == 0)
	case v.CanInt():
		v.SetInt(int64(random.Uint64()) >> random.Intn(64))
	case t.Kind() == reflect.String:
		v.SetString(strings.Repeat("é/\x00", random.Intn(50)))
	case isBytes(t):
		v.SetBytes(bytes.Repeat([]byte{0xff}, random.Intn(3)))
	case t.Kind() == reflect.Slice:
		n := random.Intn(3)
		v.Set(reflect.MakeSlice(t, n, n))
		for i := range n {
			scramble(random, v.Index(i), depth)
		}
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range random.Intn(3) {
			key, item := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			scramble(random, key, depth)
			scramble(random, item, depth)
			v.SetMapIndex(key, item)
		}
	default:
		panic(t.String() + " has no protobuf form")
	}
}

func TestEveryMessageSurvivesProtobuf(t *testing.T) {
	for _, message := range messages() {
		for seed := range int64(10) {
			random := rand.New(rand.NewSource(seed))
			sent, got := reflect.New(message), reflect.New(message).Interface()
			scramble(random, sent, 0)
			data, err := EncodeProto(sent.Interface())
			if err = errors.Join(err, new(ProtoDecoder).Decode(data, got)); err != nil {
				t.Fatalf("%s, seed %d: %v", message, seed, err)
			}
			if diff := cmp.Diff(sent.Interface(), got, cmpopts.EquateEmpty(), cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
				t.Fatalf("%s, seed %d: %s", message, seed, diff)
			}
			// Damage may or may not be noticed, but must crash nothing.
			for i := 0; i < 10 && len(data) > 0; i++ {
				data[random.Intn(len(data))] = byte(random.Int())
				_ = new(ProtoDecoder).Decode(data[:random.Intn(len(data)+1)], reflect.New(message).Interface())
			}
		}
	}
}

type sample struct {
	Name    string            `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	Count   int64             `json:"count,omitempty" protobuf:"varint,2,opt,name=total"`
	Cascade *bool             `json:"cascade,omitempty" protobuf:"varint,3,opt,name=cascade"`
	Numbers []int32           `json:"numbers,omitempty" protobuf:"varint,4,rep,name=numbers"`
	Labels  map[string]string `json:"labels,omitempty" protobuf:"bytes,5,rep,name=labels"`
	Inner   *sample           `json:"inner,omitempty" protobuf:"bytes,6,opt,name=inner"`
	Items   []*sample         `json:"items,omitempty" protobuf:"bytes,7,rep,name=items"`
	Since   *metav1.Time      `json:"since,omitempty" protobuf:"bytes,8,opt,name=since"`
	Data    []byte            `json:"data,omitempty"`
	Any     *argo.JSON        `json:"any,omitempty"`
}

func TestProtobufBytes(t *testing.T) {
	for want, message := range map[string]sample{
		"\x0a\x00":                  {Data: []byte("JSON only")},
		"\x0a\x01a\x10\x96\x01":     {Name: "a", Count: 150},
		"\x0a\x00\x18\x00":          {Cascade: new(false)},
		"\x0a\x00\x32\x03\x0a\x01b": {Inner: &sample{Name: "b"}},
		"\x0a\x00\x20\x00\x20\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01": {Numbers: []int32{0, -1}},
		"\x0a\x00\x2a\x05\x0a\x01a\x12\x00\x2a\x06\x0a\x01b\x12\x01c":  {Labels: map[string]string{"b": "c", "a": ""}},
	} {
		if got, err := EncodeProto(&message); string(got) != want || err != nil {
			t.Errorf("%+v: got %q, %v; want %q", message, got, err, want)
		}
	}
}

func nested(number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
}

func TestDecodeProtobuf(t *testing.T) {
	var deep []byte
	for range maxDepth + 1 {
		deep = nested(6, deep)
	}
	for name, c := range map[string]struct {
		data, problem string
		want          sample
	}{
		"packed":          {data: "\x22\x02\x01\x02\x20\x03", want: sample{Numbers: []int32{1, 2, 3}}},
		"unknown fields":  {data: "\x78\x01\x7a\x01x\x7d1234\x7912345678\x0a\x01a", want: sample{Name: "a"}},
		"merged":          {data: "\x32\x03\x0a\x01b\x32\x02\x10\x01", want: sample{Inner: &sample{Name: "b", Count: 1}}},
		"cut short":       {data: "\x0a\x05a", problem: "not valid protobuf"},
		"huge length":     {data: "\x0a\xff\xff\xff\xff\xff\xff\xff\xff\x7f", problem: "not valid protobuf"},
		"groups":          {data: strings.Repeat("\x7b", 1000), problem: "not valid protobuf"},
		"wrong wire type": {data: "\x32\x02\x08\x01", problem: "Inner: Name: it has the wrong wire type"},
		"too deep":        {data: string(deep), problem: "deeper than the limit of 100 levels"},
		"too many":        {data: strings.Repeat("\x3a\x00", maxItems), problem: "more than the limit of 200000 items"},
		"too many packed": {data: string(nested(4, make([]byte, maxItems))), problem: "more than the limit"},
		"too many inside": {data: string(nested(8, bytes.Repeat([]byte("\x08\x01"), maxItems))), problem: "more than the limit"},
	} {
		var got sample
		verify(t, name, new(ProtoDecoder).Decode([]byte(c.data), &got), c.problem, c.want, got)
	}
}

func verify(t *testing.T, name string, err error, problem string, want, got sample) {
	t.Helper()
	if (err == nil) != (problem == "") || err != nil && !strings.Contains(err.Error(), problem) {
		t.Errorf("%.60s: got the error %.200v, want %q", name, err, problem)
	} else if err == nil && !cmp.Equal(want, got) {
		t.Errorf("%.60s: %s", name, cmp.Diff(want, got))
	}
}
