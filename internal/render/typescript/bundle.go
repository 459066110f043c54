package typescript

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/typescript/sdk"
	"github.com/moorcd/moor/internal/render/wire"
)

// esbuild's namespaces. Neither is "file", so it leaves finding and reading modules to the plugin.
const (
	inRepository = "repository"
	inSDK        = "sdk"
)

const start = `import { run } from "moor:runtime"; import * as program from "moor:program"; globalThis.__result = run(program);`

var sdkModules = map[string]string{"moor": sdk.Module, "moor:runtime": sdk.Runtime}

// syntax is what goja lacks of ES2022. esbuild rewrites it or refuses it.
var syntax = map[string]bool{"async-generator": false, "for-await": false, "dynamic-import": false, "top-level-await": false}

// computedImports are esbuild's messages about an import whose path is no plain string.
var computedImports = map[string]esbuild.LogLevel{
	"unsupported-dynamic-import": esbuild.LogLevelError, "unsupported-require-call": esbuild.LogLevelError, "empty-glob": esbuild.LogLevelError,
}

var errComputedImport = errors.New("the path of an import must be a plain string")

// build turns the program and all that it imports into one script.
func (p *program) build() (*bundle, error) {
	// esbuild calls from many goroutines, and a Job takes one at a time.
	var turn sync.Mutex
	files := esbuild.Plugin{Name: "moor", Setup: func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: ".*"}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			turn.Lock()
			defer turn.Unlock()
			return p.resolve(args)
		})
		build.OnLoad(esbuild.OnLoadOptions{Filter: ".*"}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			turn.Lock()
			defer turn.Unlock()
			return p.load(args)
		})
	}}
	result := esbuild.Build(esbuild.BuildOptions{
		Stdin: &esbuild.StdinOptions{Contents: start}, Plugins: []esbuild.Plugin{files},
		Bundle: true, Format: esbuild.FormatIIFE, Platform: esbuild.PlatformNeutral, TsconfigRaw: "{}",
		Target: esbuild.ES2022, Supported: syntax, LogOverride: computedImports,
		Outfile: scriptName, Sourcemap: esbuild.SourceMapExternal, SourcesContent: esbuild.SourcesContentExclude,
		LegalComments: esbuild.LegalCommentsNone, LogLevel: esbuild.LogLevelSilent,
	})
	if len(result.Errors) > 0 {
		return nil, buildError(result.Errors[0])
	}
	var script, sourceMap []byte
	for _, file := range result.OutputFiles {
		if strings.HasSuffix(file.Path, ".map") {
			sourceMap = file.Contents
		} else {
			script = file.Contents
		}
	}
	return newBundle(p.entry, string(script), sourceMap)
}

// nodeModules are those of Node.js that a program is likely to try without the prefix node:.
var nodeModules = []string{"fs", "fs/promises", "path", "os", "process", "child_process", "crypto", "http", "https", "net", "url", "util", "buffer"}

func (p *program) resolve(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
	name, ours := args.Path, args.Namespace != inRepository
	var err error
	switch first, _, _ := strings.Cut(name, "/"); {
	case name == "moor" || ours && sdkModules[name] != "":
		return esbuild.OnResolveResult{Namespace: inSDK, Path: name}, nil
	case ours:
		var entry wire.Entry
		entry, err = p.job.Files().Stat(p.entry)
		return esbuild.OnResolveResult{Namespace: inRepository, Path: entry.Name}, err
	case first == "." || first == ".." || first == "":
		name, err = p.find(tool.Join(path.Dir(args.Importer), name))
	case strings.HasPrefix(name, "node:") || slices.Contains(nodeModules, name):
		err = errors.New(noNode)
	default:
		err = errors.New(`Moor installs no packages and reads no tsconfig.json; import "moor", or a file of the repository by a path that starts with ./ or ../`)
	}
	if err != nil {
		err = fmt.Errorf("cannot import %q: %w", tool.ShortURL(args.Path), err)
	}
	return esbuild.OnResolveResult{Namespace: inRepository, Path: name}, err
}

// find returns the file that an import means, as TypeScript's resolution for bundlers finds it.
func (p *program) find(name string) (string, error) {
	candidates := []string{name + ".ts", name + ".js", path.Join(name, "index.ts"), path.Join(name, "index.js")}
	switch extension := path.Ext(name); extension {
	case ".js", ".mjs":
		candidates = slices.Insert(candidates, 0, strings.TrimSuffix(name, "js")+"ts", name)
	case "":
	default:
		candidates = slices.Insert(candidates, 0, name)
	}
	for _, candidate := range candidates {
		if found, err := p.job.Files().Has(candidate, wire.File); err != nil {
			return "", err
		} else if found {
			entry, err := p.job.Files().Stat(candidate)
			return entry.Name, err
		}
	}
	return "", fmt.Errorf("the repository has no file %s", candidates[0])
}

func (p *program) load(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
	if args.Namespace == inSDK {
		code := sdkModules[args.Path]
		return esbuild.OnLoadResult{Contents: &code, Loader: esbuild.LoaderTS}, nil
	} else if args.Namespace != inRepository {
		return esbuild.OnLoadResult{}, errComputedImport
	}
	read, loader := p.job.Files().ReadText, esbuild.LoaderJSON
	switch path.Ext(args.Path) {
	case ".ts", ".mts":
		loader = esbuild.LoaderTS
	case ".js", ".mjs", ".cjs":
		loader = esbuild.LoaderJS
	case ".json":
		read = p.readJSON
	case ".yaml", ".yml":
		read = p.readYAML
	default:
		return esbuild.OnLoadResult{}, fmt.Errorf("cannot import %s, which is not TypeScript, JavaScript, JSON or YAML; use readText", args.Path)
	}
	data, err := read(args.Path)
	text := string(data)
	result := esbuild.OnLoadResult{Contents: &text, Loader: loader}
	if err == nil && loader != esbuild.LoaderJSON {
		result.Errors = checkImports(args.Path, text, loader)
	}
	return result, err
}

// checkImports parses a module on its own. In a bundle, esbuild would take
// import(`./${name}`) for a pattern and search the disk for it, past the plugin.
func checkImports(name, code string, loader esbuild.Loader) []esbuild.Message {
	return esbuild.Transform(code, esbuild.TransformOptions{
		Sourcefile: inRepository + ":" + name, Loader: loader, Format: esbuild.FormatIIFE, Platform: esbuild.PlatformNeutral,
		Target: esbuild.ES2022, Supported: syntax, LogOverride: computedImports, LogLevel: esbuild.LogLevelSilent,
	}).Errors
}

// foundString is how esbuild shows a string that it did not expect. It may be one that secret would have marked.
var foundString = regexp.MustCompile("(?s)(found|Unexpected) \"(?:\\\\\"|'|`|}.).*\"")

func buildError(message esbuild.Message) error {
	text := strings.NewReplacer(`"`+inRepository+":", `"`, `"`+inSDK+":", `"`).Replace(message.Text)
	switch _, isOurs := message.Detail.(error); {
	case isOurs:
	case strings.HasPrefix(text, "Top-level await"):
		text = "await works only inside a function; make the default export async"
	case strings.HasPrefix(text, "Could not resolve"), strings.Contains(text, "will not be bundled"), strings.HasPrefix(text, "The glob pattern"):
		text = errComputedImport.Error()
	default:
		text = foundString.ReplaceAllString(text, "$1 a string")
	}
	if at := message.Location; at != nil {
		if file, found := strings.CutPrefix(at.File, inRepository+":"); found {
			return fmt.Errorf("%s: %s", manifest.Origin{File: file, Line: at.Line}, text)
		}
	}
	return errors.New(text)
}
