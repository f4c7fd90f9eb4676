package hs2

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// The security layers of RFC 4752, as bits.
const (
	layerNone byte = 1 << iota
	layerIntegrity
	layerConfidentiality
)

var layerNames = map[byte]string{layerNone: "auth", layerIntegrity: "auth-int", layerConfidentiality: "auth-conf"}

// loginKerberos runs SASL's GSSAPI mechanism (RFC 4752), and takes the strongest protection on offer.
// minimum names the weakest that will do.
func (s *saslStream) loginKerberos(t *serviceTicket, minimum string) error {
	request, authenticator, err := t.request()
	if err != nil {
		return setupErrorf("cannot use the Kerberos ticket for %s: %w", t.service, err)
	}
	if err := s.send(saslStart, []byte("GSSAPI")); err != nil {
		return err
	}
	reply, err := s.exchange(saslOK, request, saslOK)
	if err != nil {
		return err
	}
	wrapper, err := t.accept(reply, authenticator)
	if err != nil {
		return setupErrorf("the server did not prove that it is %s: %w", t.service, err)
	}
	offer, err := s.exchange(saslOK, nil, saslOK)
	if err != nil {
		return err
	}
	if offer, err = wrapper.unwrap(offer); err != nil {
		return err
	}
	layer, maxWrite, err := chooseLayer(offer, minimum)
	if err != nil {
		return err
	}
	choice := []byte{layer, 0xff, 0xff, 0xff} // and the largest message that we take
	if layer == layerNone {
		clear(choice[1:])
	}
	if choice, err = wrapper.wrap(choice); err != nil {
		return err
	}
	if _, err := s.exchange(saslComplete, choice, saslComplete); err != nil {
		return err
	}
	if layer != layerNone {
		wrapper.sealed = layer == layerConfidentiality
		s.wrapper, s.maxWrite = wrapper, maxWrite
	}
	return nil
}

// request makes the first token, which asks the server to prove itself too.
func (t *serviceTicket) request() ([]byte, types.Authenticator, error) {
	wanted := []int{gssapi.ContextFlagMutual, gssapi.ContextFlagSequence, gssapi.ContextFlagInteg, gssapi.ContextFlagConf}
	token, err := spnego.NewKRB5TokenAPREQ(t.client, t.ticket, t.key, wanted, []int{flags.APOptionMutualRequired})
	if err == nil {
		err = token.APReq.DecryptAuthenticator(t.key) // the library keeps only the encrypted copy
	}
	if err != nil {
		return nil, types.Authenticator{}, err
	}
	request, err := token.Marshal()
	return request, token.APReq.Authenticator, err
}

// accept checks that the reply echoes our authenticator's time, which only a holder of the service's key could read.
func (t *serviceTicket) accept(reply []byte, sent types.Authenticator) (*wrapper, error) {
	var token spnego.KRB5Token
	if err := token.Unmarshal(reply); err != nil {
		return nil, err
	}
	if !token.IsAPRep() || len(token.APRep.EncPart.Cipher) < minCiphertext {
		return nil, errors.New("its answer is no AP-REP")
	}
	plain, err := crypto.DecryptEncPart(token.APRep.EncPart, t.key, keyusage.AP_REP_ENCPART)
	if err != nil {
		return nil, err
	}
	var part messages.EncAPRepPart
	if err := part.Unmarshal(plain); err != nil {
		return nil, err
	}
	if !part.CTime.Equal(sent.CTime) || part.Cusec != sent.Cusec {
		return nil, errors.New("it answered another request")
	}
	w := &wrapper{key: t.key, sent: uint64(sent.SeqNumber), received: uint64(uint32(part.SequenceNumber))}
	if len(part.Subkey.KeyValue) > 0 {
		w.key, w.acceptorKey = part.Subkey, true
	}
	return w, w.chooseCipher()
}

// chooseLayer reads the server's offer: a byte of layers, and three for the largest message that it takes.
func chooseLayer(offer []byte, minimum string) (layer byte, maxWrite int, err error) {
	if len(offer) != 4 {
		return 0, 0, setupErrorf("the server's offer of protection is malformed")
	}
	maxWrite = int(binary.BigEndian.Uint32(offer)&0xffffff) - wrapOverhead
	var offered []string
	for _, bit := range slices.Sorted(maps.Keys(layerNames)) {
		if layerNames[bit] == minimum {
			layer = 0 // the weaker ones will not do
		}
		if offer[0]&bit != 0 {
			offered = append(offered, layerNames[bit])
			layer = bit
		}
	}
	switch {
	case layer == 0:
		return 0, 0, setupErrorf("the URL has saslQop=%s, but the server offers only %q", minimum, strings.Join(offered, ","))
	case layer != layerNone && maxWrite <= 0:
		return 0, 0, setupErrorf("the server's SASL buffer is too small for any message")
	}
	return layer, maxWrite, nil
}
