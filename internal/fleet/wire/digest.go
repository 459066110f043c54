package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Digest identifies a message, or a part of one.
func Digest(message any) string {
	sum := sha256.New()
	// Messages have no part that fails to encode.
	_ = json.NewEncoder(sum).Encode(message)
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
