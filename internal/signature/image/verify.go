package image

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// The labels that hold the version of Moor in an image, and that of Go's FIPS 140 module if it is built with one.
const (
	VersionLabel = "org.opencontainers.image.version"
	FIPSLabel    = "io.moorcd.fips140"
)

// Build is what an image's labels say of its program.
type Build struct {
	Version string
	FIPS    bool
}

// ErrUnsigned says that the registry answered, and has no signature of the image by any of the keys.
var ErrUnsigned = errors.New("not signed by a trusted key")

// Verify checks that one of the keys has signed an image, and returns what its labels say.
// The reference names the image by digest, and keys is what ParseKeys reads. The images of an index
// must all agree in that. Nothing of the image is read before its signature holds, and all
// that is read is checked against the digest.
func Verify(ctx context.Context, reference string, keys []byte, options ...remote.Option) (build Build, err error) {
	image, err := byDigest(reference)
	if err != nil {
		return Build{}, err
	}
	trusted, err := ParseKeys(keys)
	if err != nil {
		return Build{}, fmt.Errorf("keys for images: %w", err)
	}
	options = within(ctx, options)
	if err := trusted.verify(image, options); err != nil {
		return Build{}, fmt.Errorf("image %s: %w", reference, err)
	}
	if build, err = buildOf(image, options); err != nil {
		return Build{}, fmt.Errorf("image %s: %w", reference, err)
	}
	return build, nil
}

func byDigest(reference string) (name.Digest, error) {
	image, err := name.NewDigest(reference, name.StrictValidation)
	if err != nil {
		// The text is left out: it may be a URL with a password.
		return image, errors.New("an image must be named by its digest, as REGISTRY/REPOSITORY@sha256:HEX")
	}
	return image, nil
}

func within(ctx context.Context, options []remote.Option) []remote.Option {
	return append(slices.Clone(options), remote.WithContext(ctx))
}

func (keys Keys) verify(image name.Digest, options []remote.Option) error {
	list, err := signatures(image, options)
	if err != nil {
		return fmt.Errorf("read its signatures: %w", err)
	}
	if list == nil {
		return fmt.Errorf("%w: its repository has no tag %s", ErrUnsigned, SignatureTag(image).TagStr())
	}
	switch covered, err := keys.cover(image.DigestStr(), list); {
	case err != nil:
		return fmt.Errorf("read its signatures: %w", err)
	case !covered:
		return fmt.Errorf("%w: its signatures are by other keys, or of another image", ErrUnsigned)
	}
	return nil
}

func buildOf(reference name.Digest, options []remote.Option) (Build, error) {
	images, err := imagesOf(reference, options)
	if err != nil {
		return Build{}, err
	}
	var builds []Build
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return Build{}, err
		}
		builds = append(builds, Build{config.Config.Labels[VersionLabel], config.Config.Labels[FIPSLabel] != ""})
	}
	switch builds = slices.Compact(builds); {
	case len(builds) == 0 || slices.ContainsFunc(builds, func(b Build) bool { return b.Version == "" }):
		return Build{}, fmt.Errorf("it has no label %s", VersionLabel)
	case len(builds) > 1:
		return Build{}, fmt.Errorf("its platforms differ in version: %+v", builds)
	}
	return builds[0], nil
}

// imagesOf returns each image that a node may run under this reference.
func imagesOf(reference name.Digest, options []remote.Option) ([]v1.Image, error) {
	found, err := remote.Get(reference, options...)
	if err != nil {
		return nil, err
	}
	if !found.MediaType.IsIndex() {
		image, err := found.Image()
		return []v1.Image{image}, err
	}
	index, err := found.ImageIndex()
	if err != nil {
		return nil, err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	var images []v1.Image
	for _, entry := range manifest.Manifests {
		// Docker lists attestations under this platform.
		if entry.Platform != nil && entry.Platform.OS == "unknown" {
			continue
		}
		more, err := imagesOf(reference.Context().Digest(entry.Digest.String()), options)
		if err != nil {
			return nil, err
		}
		images = append(images, more...)
	}
	return images, nil
}
