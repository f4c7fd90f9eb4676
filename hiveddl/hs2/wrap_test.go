package hs2

import (
	"bytes"
	"slices"
	"testing"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func testWrapper(t testing.TB, sealed bool) *wrapper {
	w := &wrapper{key: types.EncryptionKey{KeyType: etypeID.AES128_CTS_HMAC_SHA1_96, KeyValue: bytes.Repeat([]byte{7}, 16)}, sealed: sealed}
	require.NoError(t, w.chooseCipher())
	return w
}

// fromServer makes the token that a server would send. Real ones are in the slow tests.
func fromServer(t testing.TB, w *wrapper, sequence uint64, message string) []byte {
	header := w.header(flagFromAcceptor, 0, sequence)
	protected := append([]byte(message), header...)
	if w.sealed {
		_, encrypted, err := w.cipher.EncryptMessage(w.key.KeyValue, protected, keyusage.GSSAPI_ACCEPTOR_SEAL)
		require.NoError(t, err)
		return append(header, encrypted...)
	}
	checksum, err := w.cipher.GetChecksumHash(w.key.KeyValue, protected, keyusage.GSSAPI_ACCEPTOR_SEAL)
	require.NoError(t, err)
	header[5] = byte(len(checksum))
	return slices.Concat(header, []byte(message), checksum)
}

func TestUnwrapTakesEachMessageOnceAndInOrder(t *testing.T) {
	for _, sealed := range []bool{false, true} {
		w := testWrapper(t, sealed)
		first, second := fromServer(t, w, 0, "a"), fromServer(t, w, 1, "b")
		reflected, err := w.wrap([]byte("a"))
		require.NoError(t, err)
		refused := [][]byte{second, reflected, fromServer(t, testWrapper(t, !sealed), 0, "a")}
		for i := wrapHeader; i < len(first); i++ {
			changed := slices.Clone(first)
			changed[i] ^= 1
			refused = append(refused, changed, first[:i])
		}
		for _, token := range refused {
			_, err := w.unwrap(token)
			require.ErrorIs(t, err, errTampered)
		}

		message, err := w.unwrap(first)
		require.NoError(t, err)
		assert.Equal(t, "a", string(message))
		_, err = w.unwrap(first)
		assert.ErrorIs(t, err, errTampered)

		end := len(second) - 3 // a sender may rotate the body
		message, err = w.unwrap(slices.Concat(second[:7], []byte{3}, second[8:wrapHeader], second[end:], second[wrapHeader:end]))
		require.NoError(t, err)
		assert.Equal(t, "b", string(message))
	}
}

func TestChooseLayer(t *testing.T) {
	for _, test := range []struct {
		offer   byte
		minimum string
		want    byte
	}{{7, "", 4}, {3, "auth", 2}, {1, "", 1}, {4, "auth-int", 4}, {3, "auth-conf", 0}, {1, "auth-int", 0}, {0, "", 0}} {
		layer, _, err := chooseLayer([]byte{test.offer, 1, 0, 0}, test.minimum)
		assert.Equal(t, test.want, layer, test)
		assert.Equal(t, test.want == 0, err != nil, test)
	}
}

func FuzzUnwrap(f *testing.F) {
	for _, sealed := range []bool{false, true} {
		f.Add(fromServer(f, testWrapper(f, sealed), 0, "a"), sealed)
	}
	f.Fuzz(func(t *testing.T, token []byte, sealed bool) {
		if message, err := testWrapper(t, sealed).unwrap(token); err == nil {
			require.Equal(t, "a", string(message))
		}
	})
}
