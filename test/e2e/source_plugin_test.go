package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/gitserver"
	"github.com/moorcd/moor/test/sandbox"
	"github.com/moorcd/moor/test/sandbox/process"
)

// pluginStory has a Moor of its own, which shares the folder dir with its sidecars.
type pluginStory struct {
	*story
	dir string
}

func beginWithPlugins(t *testing.T) pluginStory {
	t.Helper()
	return withPlugins(beginAlone(t, "{}"))
}

// withPlugins replaces the story's own Moor by one that looks for sidecars.
func withPlugins(s *story) pluginStory {
	s.Helper()
	// A test's own folder is too long for a socket's path.
	dir, remove, err := process.TempDir("plugins")
	s.must(err)
	s.Cleanup(remove)
	s.relaunchWith(dir, fmt.Sprintf("ARGOCD_PLUGINSOCKFILEPATH='%s' OF_MOOR=moors-own-variable", dir))
	return pluginStory{s, dir}
}

// relaunchWith replaces the story's own Moor by one that has some variables, given as to a shell. Its script goes in dir.
func (s *story) relaunchWith(dir, variables string) {
	s.Helper()
	s.must(s.replicas[0].Terminate())
	// Another process writes the script: one that this process held open while it forks could not be run.
	launcher := filepath.Join(dir, "moor")
	write := exec.Command("sh", "-c", `cat >"$0" && chmod +x "$0"`, launcher)
	write.Stdin = strings.NewReader(fmt.Sprintf("#!/bin/sh\n%s exec '%s' \"$@\"\n", variables, shared.binary))
	s.must(write.Run())
	s.ended, s.replicas = s.replicas, []*sandbox.Moor{s.startMoor(launcher)}
}

// sidecar runs moor plugin-server as the plugin "tool-v1", with a shell script to generate and more fields of its spec.
func (s pluginStory) sidecar(script string, spec ...string) *process.Process {
	s.Helper()
	config := thing("argoproj.io/v1alpha1", "ConfigManagementPlugin", "tool",
		"spec: {version: v1, generate: {command: [sh, -ec], args: ["+string(s.encode(script))+"]}}")
	for _, fields := range spec {
		config = config.with("spec: {" + fields + "}")
	}
	s.must(os.WriteFile(filepath.Join(s.dir, "plugin.yaml"), s.encode(config), 0o600))
	socket := filepath.Join(s.dir, "tool-v1.sock")
	stale, _ := os.Stat(socket)
	cmd := exec.Command(shared.binary, "plugin-server", "--config-dir-path", s.dir)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "ARGOCD_PLUGINSOCKFILEPATH=" + s.dir, "ARGOCD_CMP_WORKDIR=" + s.dir, "NOTES=" + filepath.Join(s.dir, "notes")}
	sidecar, err := process.Start(cmd)
	s.must(err)
	s.Cleanup(sidecar.Kill)
	s.eventually("the sidecar has made its socket", func() bool {
		now, err := os.Stat(socket)
		return err == nil && (stale == nil || !os.SameFile(stale, now))
	})
	return sidecar
}

// notes returns what the plugin wrote to $NOTES.
func (s pluginStory) notes() string {
	s.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, "notes"))
	s.must(err)
	return string(data)
}

const (
	namedPlugin = "source: {plugin: {name: tool-v1}}"
	pruneAll    = "syncPolicy: {automated: {allowEmpty: true}}"
	// intoNotes ends a command whose output replaces the notes in one step. Another story's CRD may run the plugin again while they are read.
	intoNotes = " >$NOTES.new; mv $NOTES.new $NOTES\n"
)

// printing is a script that prints the ConfigMap "a", whose key k holds what the shell makes of a text.
func printing(text string) string {
	return "cat <<END\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  k: |-\n    " + text + "\nEND\n"
}

func TestSourcePluginByName(t *testing.T) {
	s := beginWithPlugins(t)
	s.sidecar(printing("$(cat made) $(cat ../shared/word)"), "init: {command: [cp, word, made]}")
	s.deploy(files{"app/word": "first", "shared/word": "shared"}, namedPlugin)
	s.has("ConfigMap/a", value, "first shared")
	s.has(s.ref(), "{.status.sourceType}", "Plugin")
	s.rests()

	s.ship(files{"shared/word": "changed"})
	s.has("ConfigMap/a", value, "first changed")
}

func TestSourcePluginByDiscovery(t *testing.T) {
	t.Parallel()
	for name, rule := range map[string]string{
		"a name":    "fileName: './*.word'",
		"a glob":    "find: {glob: '**/*.word'}",
		"a command": "find: {command: [find, ., -name, '*.word']}",
	} {
		t.Run(name, func(t *testing.T) {
			s := beginWithPlugins(t)
			s.sidecar(printing("$(cat a.word)"), "discover: {"+rule+"}")
			sha := s.deploy(chart("{}", showing(`"chart"`)).and(files{"app/a.word": "plugin"}).and(in("plain", configMap("b"))))
			s.has("ConfigMap/a", value, "plugin")

			other := s.sibling("plain")
			other.create("source: {path: plain}")
			other.synced(sha)
			other.has(other.ref(), "{.status.sourceType}", "Directory")
			s.exist("ConfigMap/b")
		})
	}
}

func TestSourcePluginWithoutItsSocketPrunesNothing(t *testing.T) {
	s := beginWithPlugins(t)
	sidecar := s.sidecar(printing("plugin"), "discover: {fileName: './*.word'}")
	s.deploy(files{"app/a.word": ""}.and(app(configMap("plain"))))
	s.restart(func() {
		sidecar.Kill()
		s.must(os.Remove(filepath.Join(s.dir, "tool-v1.sock")))
	})
	s.reports(argo.ApplicationConditionComparisonError, "sidecar", "empty directory block")
	s.settle()
	s.exist("ConfigMap/a")

	s.change("source: {directory: {}}")
	s.appears("ConfigMap/plain")
}

func TestSourcePluginVariables(t *testing.T) {
	s := beginWithPlugins(t)
	s.sidecar("env"+intoNotes+printing("$ARGOCD_ENV_WORD"), "parameters: {static: [{name: announced, string: default}]}")
	sha := s.deploy(files{"app/word": ""}, namedPlugin,
		"source: {plugin: {env: [{name: WORD, value: '$ARGOCD_APP_REVISION_SHORT $$(date) $UNKNOWN;'}, {name: PATH, value: nowhere}]}}",
		"source: {plugin: {parameters: [{name: image.tag, string: v2}, {name: zones, array: [eu]}, {name: set, map: {a-b: c}}]}}")
	s.has("ConfigMap/a", value, sha[:7]+" $(date) ;")
	env := "\n" + s.notes()
	for _, want := range []string{
		"ARGOCD_APP_NAME=_name_\n", "ARGOCD_APP_NAMESPACE=_name_\n", "ARGOCD_APP_PROJECT_NAME=default\n",
		"ARGOCD_APP_REVISION=" + sha + "\n", "ARGOCD_APP_REVISION_SHORT_8=" + sha[:8] + "\n",
		"ARGOCD_APP_SOURCE_PATH=app\n", "ARGOCD_APP_SOURCE_REPO_URL=_repo_\n", "ARGOCD_APP_SOURCE_TARGET_REVISION=main\n",
		"KUBE_VERSION=1.", "KUBE_API_VERSIONS=", "ARGOCD_ENV_PATH=nowhere\n",
		"PARAM_IMAGE_TAG=v2\n", "PARAM_ZONES_0=eu\n", "PARAM_SET_A_B=c\n",
		`ARGOCD_APP_PARAMETERS=[{"name":"image.tag","string":"v2"},{"array":["eu"],"name":"zones"},{"map":{"a-b":"c"},"name":"set"}]`,
	} {
		s.check(strings.Contains(env, "\n"+s.expand(want)), "the plugin did not get %q", want)
	}
	s.check(strings.Contains(env, ",apps/v1/Deployment,"), "the plugin did not get the cluster's kinds")
	s.check(!strings.Contains(env, "PARAM_ANNOUNCED"), "the plugin got an announced default")

	s.change("source: {plugin: {env: [{name: WORD, value: changed}]}}")
	s.gets("ConfigMap/a", value, "changed")
}

func TestSourcePluginThatFailsPrunesNothing(t *testing.T) {
	s := beginWithPlugins(t)
	s.sidecar(". ./script")
	s.deploy(files{"app/script": printing("first")}, namedPlugin, pruneAll)
	for script, word := range map[string]string{
		"echo no licence >&2; exit 3": "exit status 3: no licence",
		"kill -9 $$":                  "killed",
		`printf 'apiVersion: v1\nkind: ConfigMap\nmetadata: {n'`: "tool-v1",
		"echo 'Error: this is no manifest'":                      "tool-v1",
	} {
		s.push(files{"app/script": script})
		s.reports(argo.ApplicationConditionComparisonError, word)
		s.settlesAs(argo.SyncStatusCodeUnknown)
		s.exist("ConfigMap/a")
	}
	s.ship(files{"app/script": printing("second")})

	s.change("source: {plugin: {name: tool}}")
	s.reports(argo.ApplicationConditionComparisonError, `"tool" is not available`, "tool-v1")
	s.settlesAs(argo.SyncStatusCodeUnknown)
	s.has("ConfigMap/a", value, "second")
}

func TestSourcePluginThatIsDownPrunesNothing(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]os.Signal{"stopped": syscall.SIGTERM, "killed": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			s := beginWithPlugins(t)
			script, rule := printing("$(cat word)"), "discover: {fileName: word}"
			sidecar := s.sidecar(script, rule)
			s.deploy(files{"app/word": "first"}, pruneAll)
			s.must(sidecar.Signal(signal))
			<-sidecar.Done()

			sha := s.push(files{"app/word": "second"})
			s.reports(argo.ApplicationConditionComparisonError, "tool-v1", "does not answer")
			s.restart()
			s.settlesAs(argo.SyncStatusCodeUnknown)
			s.has("ConfigMap/a", value, "first")

			s.sidecar(script, rule)
			s.refresh()
			s.synced(sha)
			s.has("ConfigMap/a", value, "second")
		})
	}
}

func TestSourcePluginSeesNoCredentials(t *testing.T) {
	const password = "plugin-swordfish"
	s := beginWithPlugins(t)
	s.repo.RequireAuth("ada", password)
	s.add(secret("_name_", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: repository}}",
		"stringData: {url: '_repo_', username: ada, password: "+password+"}"))
	script := "{ env; find ..; find .. -type f -exec cat {} +; }" + intoNotes + printing("done")
	sidecar := s.sidecar(script)
	s.deploy(files{"app/word": "", "elsewhere/file": "of the repository"}, namedPlugin)
	seen := s.notes()
	s.check(strings.Contains(seen, "of the repository"), "the plugin did not see the repository's files")
	for _, hidden := range []string{password, "../.git", "moors-own-variable"} {
		s.check(!strings.Contains(seen, hidden), "the plugin saw %q", hidden)
	}

	sidecar.Kill()
	s.sidecar(script, "provideGitCreds: true")
	s.refresh()
	s.reports(argo.ApplicationConditionComparisonError, "provideGitCreds is refused")
	s.exist("ConfigMap/a")
	s.tellsNoOne(password)
}

func TestSourcePluginInAMonorepo(t *testing.T) {
	s := beginWithPlugins(t)
	s.sidecar(printing("$(cat word)"))
	s.deploy(files{
		"app/word":    "fine",
		"other/link":  gitserver.Symlink("../../nowhere"),
		"other/large": "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("ab", 32) + "\nsize 12345\n",

		".gitattributes": "other/large filter=lfs diff=lfs merge=lfs -text\n",
	}, namedPlugin)
	s.has("ConfigMap/a", value, "fine")

	s.push(files{"app/link": gitserver.Symlink("../../nowhere")})
	s.reports(argo.ApplicationConditionComparisonError, "app/link", "symbolic link")
}

func TestSourcePluginWithoutItsSubmodulePrunesNothing(t *testing.T) {
	s := beginWithPlugins(t)
	s.sidecar("for file in ../lib/app/*.yaml *.yaml; do echo ---; cat $file || true; done")
	lib := s.newRepo("-lib")
	s.deploy(saying("first").and(files{
		"lib": gitserver.Submodule(s.commitTo(lib, "main", app(configMap("b")))), ".gitmodules": "[submodule \"lib\"]\npath = lib\nurl = " + lib.URL + "\n",
	}), namedPlugin)

	lib.RequireAuth("ada", gitPassword)
	sha := s.commit(files{"lib": gitserver.Submodule(s.commitTo(lib, "main", app(configMap("c"))))})
	s.isRefused("submodule lib", "authentication required", "manifest-generate-paths")
	s.edit(s.ref(), "metadata: {annotations: {argocd.argoproj.io/manifest-generate-paths: '.;/lib/app/*.yaml'}}")
	s.isRefused("submodule lib", "authentication required")
	s.wroteTimes(0, "delete")
	s.setGitSecret(object{"url": lib.URL, "username": "ada", "password": gitPassword})
	s.reaches(sha)
	s.exist("ConfigMap/a", "ConfigMap/b", "ConfigMap/c")

	// One that the app does not list may be absent.
	s.ship(files{"other/module": gitserver.Submodule(strings.Repeat("ab", 20))})
}

func TestSourcePluginManifestGeneratePaths(t *testing.T) {
	// A plugin is told the cluster's kinds, so another story's CRD would rightly run it again.
	s := withPlugins(beginApart(t))
	s.sidecar("echo run >>$NOTES\n" + printing("$(cat word) $(cat ../shared/a.word)"))
	sha := s.commit(files{"app/word": "own", "shared/a.word": "first"})
	s.add(s.application(namedPlugin).mark("manifest-generate-paths", ".; /shared/*.word"))
	s.synced(sha)
	s.settle()
	runs := s.notes()

	s.ship(files{"other/word": "", "shared/readme": ""})
	s.check(s.notes() == runs, "a commit elsewhere ran the plugin")

	s.ship(files{"shared/a.word": "second"})
	s.has("ConfigMap/a", value, "own second")
	s.ship(files{"app/word": "changed"})
	s.has("ConfigMap/a", value, "changed second")
}
