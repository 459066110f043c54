package registry

import (
	"encoding/json"
	"net/http"
	"strings"
)

// PushImage stores an image with these labels and no files under a tag, and returns its reference by digest.
func (r *Registry) PushImage(repository, tag string, labels map[string]string) string {
	r.t.Helper()
	config, _ := json.Marshal(map[string]any{
		"os": "linux", "architecture": "amd64", "config": map[string]any{"Labels": labels},
		"rootfs": map[string]any{"type": "layers", "diff_ids": []string{}},
	})
	const kind = "application/vnd.oci.image.manifest.v1+json"
	manifest, _ := json.Marshal(map[string]any{
		"schemaVersion": 2, "mediaType": kind, "layers": []any{},
		"config": r.upload(repository, Layer{"application/vnd.oci.image.config.v1+json", config}),
	})
	r.store(http.MethodPut, "/v2/"+repository+"/manifests/"+tag, Layer{kind, manifest})
	_, host, _ := strings.Cut(r.URL, "://")
	return host + "/" + repository + "@" + digest(manifest)
}
