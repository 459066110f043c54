// Package image signs OCI images with a key, and checks such signatures.
//
// The format is cosign's simple signing: the signatures of the image sha256:HEX are the layers of the
// tag sha256-HEX.sig in the same repository. No transparency log or certificate takes part.
package image

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

const (
	payloadMediaType    = "application/vnd.dev.cosign.simplesigning.v1+json"
	payloadType         = "cosign container image signature"
	signatureAnnotation = "dev.cosignproject.cosign/signature"

	// What a registry can make a reader fetch before anything is verified.
	mostSignatures   = 100
	mostPayloadBytes = 64 << 10
)

// payload is what a key signs.
type payload struct {
	Critical struct {
		// Identity is not compared, so that an image can be copied to another registry with its signatures.
		Identity struct {
			Repository string `json:"docker-reference"`
		} `json:"identity"`
		Image struct {
			Digest string `json:"docker-manifest-digest"`
		} `json:"image"`
		Type string `json:"type"`
	} `json:"critical"`
	Optional map[string]any `json:"optional"`
}

// SignatureTag returns where the signatures of an image are kept.
func SignatureTag(image name.Digest) name.Tag {
	return image.Context().Tag(strings.Replace(image.DigestStr(), ":", "-", 1) + ".sig")
}

// signatures returns nil if the image has none.
func signatures(image name.Digest, options []remote.Option) (v1.Image, error) {
	list, err := remote.Image(SignatureTag(image), options...)
	if refusal := (*transport.Error)(nil); errors.As(err, &refusal) && refusal.StatusCode == http.StatusNotFound {
		return nil, nil
	}
	return list, err
}

// cover reports whether the list has a signature of the digest by one of the keys.
func (keys Keys) cover(digest string, list v1.Image) (bool, error) {
	manifest, err := list.Manifest()
	if err != nil {
		return false, err
	}
	if len(manifest.Layers) > mostSignatures {
		return false, fmt.Errorf("there are %d, and at most %d are read", len(manifest.Layers), mostSignatures)
	}
	var unread error
	for _, layer := range manifest.Layers {
		signature, err := base64.StdEncoding.DecodeString(layer.Annotations[signatureAnnotation])
		if err != nil || layer.MediaType != payloadMediaType || layer.Size > mostPayloadBytes {
			continue
		}
		message, err := readPayload(list, layer.Digest)
		if err != nil {
			unread = err
			continue
		}
		var signed payload
		if keys.Signed(message, signature) && json.Unmarshal(message, &signed) == nil &&
			signed.Critical.Type == payloadType && signed.Critical.Image.Digest == digest {
			return true, nil
		}
	}
	return false, unread
}

func readPayload(list v1.Image, digest v1.Hash) ([]byte, error) {
	layer, err := list.LayerByDigest(digest)
	if err != nil {
		return nil, err
	}
	content, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, mostPayloadBytes+1))
}
