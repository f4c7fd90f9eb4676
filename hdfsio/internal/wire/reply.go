package wire

// Field numbers and codes, from Hadoop's RpcHeader.proto and ClientNamenodeProtocol.proto.
const (
	headerCallID      = 1
	headerMessage     = 5
	headerErrorCode   = 6
	booleanResult     = 1
	fatalUnauthorized = 15
	saslCallID        = 1<<32 - 33
)

// Reply is what the library drops of a NameNode's answer.
type Reply struct {
	// Message is the text of the server's exception.
	Message string
	// Unauthorized means that the server turned the connection itself away.
	Unauthorized bool
	// False means that a call with a boolean result answered no.
	False bool
}

// LastReply describes the answer to the latest call. It is empty where hadoop.rpc.protection wraps the answers.
func (l *Link) LastReply() Reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	messages := split(l.reply)
	if len(messages) == 0 {
		return Reply{}
	}
	header := messages[0]
	hasResult := len(messages) == 2 && uintField(header, headerCallID) != saslCallID
	return Reply{
		Message:      string(bytesField(header, headerMessage)),
		Unauthorized: uintField(header, headerErrorCode) == fatalUnauthorized,
		False:        hasResult && uintField(messages[1], booleanResult) == 0,
	}
}
