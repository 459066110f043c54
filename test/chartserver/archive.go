package chartserver

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"slices"
)

// Files are contents by name.
type Files map[string]string

// Archive returns a gzipped tar archive of files. The same files give the same bytes.
func Archive(files Files) []byte {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// Writing to memory does not fail.
		_ = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = archive.Write([]byte(files[name]))
	}
	_, _ = archive.Close(), zipper.Close()
	return packed.Bytes()
}

// Chart returns a chart as helm package would. Unless files replace them, it has a Chart.yaml,
// a value "text", and a ConfigMap named after the chart whose key "k" holds "VERSION TEXT".
func Chart(name, version string, files Files) []byte {
	all := Files{
		"Chart.yaml":  fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %q\n", name, version),
		"values.yaml": "text: default\n",
		"templates/all.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Chart.Name }} }\n" +
			"data: {k: '{{ .Chart.Version }} {{ .Values.text }}'}\n",
	}
	maps.Copy(all, files)
	below := Files{}
	for file, content := range all {
		below[name+"/"+file] = content
	}
	return Archive(below)
}
