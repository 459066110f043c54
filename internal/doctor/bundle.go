package doctor

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/version"
)

const (
	logLines = 2000
	logBytes = 2 << 20
)

// Bundle writes a gzipped tar archive for whoever helps with an installation, after Run has made the report.
//
// No object is copied: the summaries are made of chosen fields. Messages and logs pass a hider that knows all that was left out.
func (e *Exam) Bundle(ctx context.Context, report *Report, w io.Writer) error {
	files, missing := map[string][]byte{}, map[string]string{}
	h, blind := e.allSecrets(ctx)
	text := h.foreign
	if blind != nil {
		text = func(string) string { return manifest.Masked }
	}
	for what, err := range map[string]error{
		"messages and logs": blind, "settings": e.configMapsErr, "Secrets": e.secretsErr, "apps": e.appsErr, "pods": e.podsErr, "events": e.eventsErr,
	} {
		if err != nil {
			missing[what] = h.foreign(err.Error())
		}
	}
	for i := 0; i < len(e.pods) && blind == nil; i++ {
		for name, log := range e.logs(ctx, &e.pods[i]) {
			if log.err != nil {
				missing[name] = h.foreign(log.err.Error())
			} else {
				files[name] = []byte(text(log.text))
			}
		}
	}
	versions := map[string]string{"moor": version.Moor(), "go": runtime.Version(), "platform": runtime.GOOS + "/" + runtime.GOARCH, "kubernetes": e.kubernetesVersion}
	for name, value := range map[string]any{
		"checks.json": e.checksShown(report, h, text), "versions.json": versions, "missing.json": missing,
		"settings.json": e.settingsShown(h), "secrets.json": e.secretsShown(h),
		"apps.json": e.appsShown(h, text), "pods.json": e.podsShown(h), "events.json": e.eventsShown(text),
	} {
		data, err := json.MarshalIndent(value, "", "  ")
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		files[name] = append(data, '\n')
	}
	return cmp.Or(ctx.Err(), pack(w, files))
}

// allSecrets returns a hider for all that may be a secret in the control namespace. An error says that it does not know them all.
func (e *Exam) allSecrets(ctx context.Context) (*hider, error) {
	h := e.storedSecrets()
	if !e.reached {
		return h, errors.New("the API server was not reached")
	}
	for _, app := range e.apps {
		for _, name := range []string{app.Name, app.Namespace, app.Spec.Project, app.Spec.Destination.Namespace, app.Spec.Destination.Name} {
			h.known[name] = true
		}
	}
	h.learn(e.apps)
	h.learn(e.pods)
	for _, secret := range e.secrets {
		h.learn(secret.ObjectMeta)
	}
	for _, configMap := range e.configMaps {
		h.learn(configMap.ObjectMeta)
		for key, value := range configMap.Data {
			if !harmless(configMap.Name, key, value) {
				h.guess(key, value)
			}
		}
		for key, value := range configMap.BinaryData {
			h.guess(key, string(value))
		}
	}
	ctx, cancel := context.WithTimeout(ctx, max(e.options.Timeout, listPatience))
	defer cancel()
	err := cmp.Or(e.secretsErr, e.configMapsErr, e.appsErr)
	for _, resource := range []string{"applicationsets", "appprojects"} {
		objects, failure := list[json.RawMessage](ctx, e.plane.Argo.Get().Namespace(e.options.Namespace).Resource(resource))
		if h.learn(objects); !apierrors.IsNotFound(failure) {
			err = cmp.Or(err, failure)
		}
	}
	if err != nil {
		return h, fmt.Errorf("not all that must be hidden in them is known: %w", err)
	}
	return h, nil
}

type containerLog struct {
	text string
	err  error
}

// logs returns the ends of the logs of a pod's containers, and of their last runs, by file name.
func (e *Exam) logs(ctx context.Context, pod *corev1.Pod) map[string]containerLog {
	logs := map[string]containerLog{}
	fetch := func(container, suffix string) {
		ctx, cancel := context.WithTimeout(ctx, e.options.Timeout)
		defer cancel()
		result := e.core("pods").Name(pod.Name).SubResource("log").Param("container", container).Param("previous", strconv.FormatBool(suffix != "")).
			Param("tailLines", strconv.Itoa(logLines)).Param("limitBytes", strconv.Itoa(logBytes)).Do(ctx)
		data, _ := result.Raw()
		text := string(data)
		if len(text) >= logBytes {
			// Half of a secret would not be recognised.
			text = text[:strings.LastIndexByte(text, '\n')+1]
		}
		logs["logs/"+pod.Name+"/"+container+suffix+".log"] = containerLog{text, result.Error()}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if fetch(status.Name, ""); status.LastTerminationState.Terminated != nil {
			fetch(status.Name, ".previous")
		}
	}
	return logs
}

func pack(w io.Writer, files map[string][]byte) error {
	zipper := gzip.NewWriter(w)
	archive := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := archive.WriteHeader(&tar.Header{Name: "moor-doctor/" + name, Mode: 0o600, Size: int64(len(files[name])), ModTime: time.Now()}); err != nil {
			return err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), zipper.Close())
}
