package hs2

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
)

const (
	flagFromAcceptor byte = 1 << iota
	flagSealed
	flagAcceptorKey
)

const (
	wrapHeader    = 16
	wrapOverhead  = 128 // more than the headers, confounder and checksum of any AES type
	minCiphertext = 40  // a confounder and the longest checksum: gokrb5 panics on less
)

var errTampered = errors.New("a Kerberos-protected message was changed, lost or repeated on its way")

// wrapper signs or encrypts the client's messages, and checks the server's, as the wrap tokens of RFC 4121.
// gokrb5 has no encrypted tokens and checks no sequence.
type wrapper struct {
	key            types.EncryptionKey
	cipher         etype.EType
	acceptorKey    bool
	sealed         bool
	sent, received uint64 // the next sequence numbers
}

func (w *wrapper) chooseCipher() (err error) {
	switch w.key.KeyType {
	case etypeID.AES128_CTS_HMAC_SHA1_96, etypeID.AES256_CTS_HMAC_SHA1_96,
		etypeID.AES128_CTS_HMAC_SHA256_128, etypeID.AES256_CTS_HMAC_SHA384_192:
		w.cipher, err = crypto.GetEtype(w.key.KeyType)
		return err
	}
	return fmt.Errorf("the session key has encryption type %d, and only AES is supported: give the service AES keys", w.key.KeyType)
}

// header is a token's header as it is signed, with no rotation. extra counts the filler of a sealed token.
func (w *wrapper) header(direction byte, extra uint16, sequence uint64) []byte {
	flags := direction
	if w.sealed {
		flags |= flagSealed
	}
	if w.acceptorKey {
		flags |= flagAcceptorKey
	}
	return binary.BigEndian.AppendUint64([]byte{5, 4, flags, 0xff, byte(extra >> 8), byte(extra), 0, 0}, sequence)
}

func (w *wrapper) wrap(message []byte) ([]byte, error) {
	header := w.header(0, 0, w.sent)
	w.sent++
	protected := slices.Concat(message, header)
	if w.sealed {
		_, encrypted, err := w.cipher.EncryptMessage(w.key.KeyValue, protected, keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header, encrypted...), err
	}
	checksum, err := w.cipher.GetChecksumHash(w.key.KeyValue, protected, keyusage.GSSAPI_INITIATOR_SEAL)
	binary.BigEndian.PutUint16(header[4:], uint16(len(checksum)))
	return slices.Concat(header, message, checksum), err
}

// unwrap verifies a token against the header that it should have, which covers its direction, sealing and sequence.
func (w *wrapper) unwrap(token []byte) ([]byte, error) {
	if len(token) <= wrapHeader {
		return nil, errTampered
	}
	extra, body := binary.BigEndian.Uint16(token[4:]), token[wrapHeader:]
	if rotation := int(binary.BigEndian.Uint16(token[6:])) % len(body); rotation > 0 {
		body = slices.Concat(body[rotation:], body[:rotation])
	}
	open := w.verify
	if w.sealed {
		open = w.decrypt
	}
	message, ok := open(body, extra)
	if !ok {
		return nil, errTampered
	}
	w.received++
	return message, nil
}

func (w *wrapper) verify(body []byte, checksumSize uint16) ([]byte, bool) {
	end := len(body) - int(checksumSize)
	if end < 0 {
		return nil, false
	}
	protected := slices.Concat(body[:end], w.header(flagFromAcceptor, 0, w.received))
	return body[:end], w.cipher.VerifyChecksum(w.key.KeyValue, protected, body[end:], keyusage.GSSAPI_ACCEPTOR_SEAL)
}

func (w *wrapper) decrypt(body []byte, filler uint16) ([]byte, bool) {
	if len(body) < minCiphertext {
		return nil, false
	}
	plain, err := w.cipher.DecryptMessage(w.key.KeyValue, body, keyusage.GSSAPI_ACCEPTOR_SEAL)
	end := len(plain) - wrapHeader - int(filler)
	if err != nil || end < 0 {
		return nil, false
	}
	return plain[:end], bytes.HasSuffix(plain, w.header(flagFromAcceptor, filler, w.received))
}
