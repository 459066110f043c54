package image

import (
	"context"
	"crypto"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Sign adds a signature to those that the registry has of an image, unless the key has signed it already.
// The reference names the image by digest.
func Sign(ctx context.Context, reference string, key crypto.Signer, options ...remote.Option) error {
	image, err := byDigest(reference)
	if err != nil {
		return err
	}
	if err := sign(image, key, within(ctx, options)); err != nil {
		return fmt.Errorf("sign %s: %w", reference, err)
	}
	return nil
}

func sign(image name.Digest, key crypto.Signer, options []remote.Option) error {
	list, err := signatures(image, options)
	if err != nil {
		return err
	}
	if list == nil {
		list = mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	}
	if done, err := (Keys{key.Public()}).cover(image.DigestStr(), list); done || err != nil {
		return err
	}
	var claim payload
	claim.Critical.Type = payloadType
	claim.Critical.Identity.Repository = image.Context().Name()
	claim.Critical.Image.Digest = image.DigestStr()
	message, err := json.Marshal(claim)
	if err != nil {
		return err
	}
	signature, err := SignBytes(key, message)
	if err != nil {
		return err
	}
	list, err = mutate.Append(list, mutate.Addendum{
		Layer:       static.NewLayer(message, payloadMediaType),
		Annotations: map[string]string{signatureAnnotation: base64.StdEncoding.EncodeToString(signature)},
	})
	if err != nil {
		return err
	}
	return remote.Write(SignatureTag(image), list, options...)
}
