package rpc

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The methods on the certificates and host keys of repositories' servers.
var (
	ListCertificates = unary[CertificateQuery, CertificateList]("certificate.CertificateService/ListCertificates",
		"Lists the SSH host keys and TLS certificates that Moor trusts.", "GET /api/v1/certificates")
	CreateCertificates = unary[CertificateCreateRequest, CertificateList]("certificate.CertificateService/CreateCertificate",
		"Adds SSH host keys and TLS certificates, and returns those that are new.", "POST /api/v1/certificates certificates")
	DeleteCertificates = unary[CertificateQuery, CertificateList]("certificate.CertificateService/DeleteCertificate",
		"Removes the SSH host keys and TLS certificates that match, and returns them.", "DELETE /api/v1/certificates")
)

// The methods on the keys that projects may name as signers.
var (
	ListGPGKeys   = unary[GPGKeyQuery, GPGKeyList]("gpgkey.GPGKeyService/List", "Lists the GPG keys, without their data.", "GET /api/v1/gpgkeys")
	GetGPGKey     = unary[GPGKeyQuery, GPGKey]("gpgkey.GPGKeyService/Get", "Returns a GPG key.", "GET /api/v1/gpgkeys/{keyID}")
	CreateGPGKeys = unary[GPGKeyCreateRequest, GPGKeysCreated]("gpgkey.GPGKeyService/Create", "Adds GPG public keys.", "POST /api/v1/gpgkeys publickey")
	DeleteGPGKey  = unary[GPGKeyQuery, Empty]("gpgkey.GPGKeyService/Delete", "Removes a GPG key.", "DELETE /api/v1/gpgkeys")
)

// The values of Certificate.CertType.
const (
	CertificateSSH = "ssh"
	CertificateTLS = "https"
)

// Certificate is an SSH server's key, or the certificates that may vouch for an HTTPS server.
type Certificate struct {
	// ServerName is a host's name. For SSH on another port than 22 it is [host]:port.
	ServerName string `json:"serverName" protobuf:"bytes,1,opt,name=serverName"`
	// CertType is ssh or https.
	CertType string `json:"certType" protobuf:"bytes,2,opt,name=certType"`
	// CertSubType is the algorithm, such as ssh-ed25519.
	CertSubType string `json:"certSubType" protobuf:"bytes,3,opt,name=certSubType"`
	// CertData is a key as known_hosts writes it, or certificates in PEM. A reply leaves it out.
	CertData []byte `json:"certData" protobuf:"bytes,4,opt,name=certData"`
	// CertInfo is a key's fingerprint, or a certificate's subject.
	CertInfo string `json:"certInfo" protobuf:"bytes,5,opt,name=certInfo"`
}

// CertificateList is a list of certificates.
type CertificateList struct {
	Metadata metav1.ListMeta `json:"metadata" protobuf:"bytes,1,opt,name=metadata"`
	Items    []Certificate   `json:"items" protobuf:"bytes,2,rep,name=items"`
}

// CertificateQuery chooses certificates.
type CertificateQuery struct {
	// HostNamePattern may hold * and ?. A removal must have one.
	HostNamePattern string `json:"hostNamePattern,omitempty" protobuf:"bytes,1,opt,name=hostNamePattern"`
	CertType        string `json:"certType,omitempty" protobuf:"bytes,2,opt,name=certType"`
	// CertSubType chooses among SSH keys, and rules out certificates.
	CertSubType string `json:"certSubType,omitempty" protobuf:"bytes,3,opt,name=certSubType"`
}

// CertificateCreateRequest adds certificates.
type CertificateCreateRequest struct {
	Certificates *CertificateList `json:"certificates,omitempty" protobuf:"bytes,1,opt,name=certificates"`
	// Upsert replaces those that exist and differ.
	Upsert bool `json:"upsert,omitempty" protobuf:"varint,2,opt,name=upsert"`
}

// GPGKey is a public key.
type GPGKey struct {
	// KeyID has 16 hex digits.
	KeyID       string `json:"keyID" protobuf:"bytes,1,opt,name=keyID"`
	Fingerprint string `json:"fingerprint,omitempty" protobuf:"bytes,2,opt,name=fingerprint"`
	Owner       string `json:"owner,omitempty" protobuf:"bytes,3,opt,name=owner"`
	// SubType is the algorithm, such as rsa4096.
	SubType string `json:"subType,omitempty" protobuf:"bytes,5,opt,name=subType"`
	// KeyData is in ASCII armour. A request may hold several keys.
	KeyData string `json:"keyData,omitempty" protobuf:"bytes,6,opt,name=keyData"`
}

// GPGKeyList is a list of keys.
type GPGKeyList struct {
	Metadata metav1.ListMeta `json:"metadata" protobuf:"bytes,1,opt,name=metadata"`
	Items    []GPGKey        `json:"items" protobuf:"bytes,2,rep,name=items"`
}

// GPGKeyQuery names a key by its ID or its fingerprint. A list does not heed it.
type GPGKeyQuery struct {
	KeyID string `json:"keyID,omitempty" protobuf:"bytes,1,opt,name=keyID"`
}

// GPGKeyCreateRequest adds keys.
type GPGKeyCreateRequest struct {
	PublicKey *GPGKey `json:"publickey,omitempty" protobuf:"bytes,1,opt,name=publickey"`
	// Upsert replaces a key that exists, such as by a copy that expires later.
	Upsert bool `json:"upsert,omitempty" protobuf:"varint,2,opt,name=upsert"`
}

// GPGKeysCreated says what became of each key.
type GPGKeysCreated struct {
	Created *GPGKeyList `json:"created,omitempty" protobuf:"bytes,1,opt,name=created"`
	// Skipped are the IDs of those that were there.
	Skipped []string `json:"skipped,omitempty" protobuf:"bytes,2,rep,name=skipped"`
}
