package state

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/joinery-mcp/joinery/internal/secret"
)

// SecretKeyVar names the environment variable that holds the Key.
const SecretKeyVar = "JOINERY_SECRET_KEY"

// ErrNoKey says that no key is set.
var ErrNoKey = errors.New(SecretKeyVar + " is not set; set it to 64 hex digits, such as from `openssl rand -hex 32`, and keep it")

// A Key is the secret that replicas share.
type Key [32]byte

// KeyFromEnv reads JOINERY_SECRET_KEY, or returns ErrNoKey.
func KeyFromEnv() (Key, error) {
	text, err := secret.FromEnvironment(SecretKeyVar)
	if err != nil {
		return Key{}, err
	}
	if text == "" {
		return Key{}, ErrNoKey
	}
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(Key{}) {
		return Key{}, errors.New(SecretKeyVar + " must be 64 hex digits")
	}
	return Key(raw), nil
}

// Derive returns a key of its own for one purpose.
func (k Key) Derive(purpose string) Key {
	return Key(must(hkdf.Expand(sha256.New, k[:], purpose, len(k))))
}

// Seal encrypts plain so that only Open with the same purpose returns it.
func (k Key) Seal(purpose string, plain []byte) []byte {
	return k.aead(purpose).Seal(nil, nil, plain, nil)
}

// Open decrypts what Seal made.
func (k Key) Open(purpose string, sealed []byte) ([]byte, error) {
	plain, err := k.aead(purpose).Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, errors.New("a kept credential was encrypted with another " + SecretKeyVar)
	}
	return plain, nil
}

func (k Key) aead(purpose string) cipher.AEAD {
	key := k.Derive(purpose)
	return must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(key[:]))))
}

// must is for calls that fail only on a wrong key size, which Key rules out.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
