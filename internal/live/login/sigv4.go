package login

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// awsKeys are AWS credentials, with the field names of AWS's JSON and XML answers.
type awsKeys struct {
	ID     string `json:"AccessKeyId" xml:"AccessKeyId"`
	Secret string `json:"SecretAccessKey" xml:"SecretAccessKey"`
	Token  string `json:"Token" xml:"SessionToken"`
	// Expiration is zero for keys that last.
	Expiration time.Time
}

// awsRequest is a GET to sign with AWS Signature Version 4.
type awsRequest struct {
	endpoint        *url.URL
	region, service string
	query           url.Values
	// headers have names in lower case. Whoever sends the request must send them too.
	headers  map[string]string
	validFor time.Duration
}

// presign returns a URL that carries its own signature.
func (k awsKeys) presign(r awsRequest, now time.Time) string {
	const algorithm = "AWS4-HMAC-SHA256"
	stamp := now.UTC().Format("20060102T150405Z")
	scope := []string{stamp[:8], r.region, r.service, "aws4_request"}
	headers := map[string]string{"host": r.endpoint.Host}
	maps.Copy(headers, r.headers)
	names := slices.Sorted(maps.Keys(headers))

	query := url.Values{
		"X-Amz-Algorithm": {algorithm}, "X-Amz-Credential": {k.ID + "/" + strings.Join(scope, "/")}, "X-Amz-Date": {stamp},
		"X-Amz-Expires": {strconv.Itoa(int(r.validFor.Seconds()))}, "X-Amz-SignedHeaders": {strings.Join(names, ";")},
	}
	if k.Token != "" {
		query.Set("X-Amz-Security-Token", k.Token)
	}
	maps.Copy(query, r.query)
	path, encoded := cmp.Or(r.endpoint.EscapedPath(), "/"), canonicalQuery(query)

	canonical := sha256.New()
	_, _ = fmt.Fprintf(canonical, "GET\n%s\n%s\n", path, encoded)
	for _, name := range names {
		_, _ = fmt.Fprintf(canonical, "%s:%s\n", name, strings.Join(strings.Fields(headers[name]), " "))
	}
	_, _ = fmt.Fprintf(canonical, "\n%s\n%x", strings.Join(names, ";"), sha256.Sum256(nil))

	// Each part of the scope derives a key from the one before, and the last key signs.
	sum := []byte("AWS4" + k.Secret)
	for _, text := range append(scope, fmt.Sprintf("%s\n%s\n%s\n%x", algorithm, stamp, strings.Join(scope, "/"), canonical.Sum(nil))) {
		mac := hmac.New(sha256.New, sum)
		mac.Write([]byte(text))
		sum = mac.Sum(nil)
	}
	return r.endpoint.Scheme + "://" + r.endpoint.Host + path + "?" + encoded + "&X-Amz-Signature=" + hex.EncodeToString(sum)
}

// canonicalQuery sorts by the names as they are escaped, which Encode does not.
func canonicalQuery(query url.Values) string {
	pairs := strings.Split(strings.ReplaceAll(query.Encode(), "+", "%20"), "&")
	slices.SortStableFunc(pairs, func(a, b string) int {
		a, _, _ = strings.Cut(a, "=")
		b, _, _ = strings.Cut(b, "=")
		return cmp.Compare(a, b)
	})
	return strings.Join(pairs, "&")
}
