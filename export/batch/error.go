package batch

import (
	"fmt"
	"strings"
)

// ValueError is a value that its destination cannot hold. Whoever knows the batch adds the column's name, the value and the row's identity.
type ValueError struct {
	// Column and Row index the batch. Row is the top-level row even when the value is nested.
	Column, Row int
	// Problem follows the value in a sentence, as in "is outside tinyint's range of -128 to 127".
	Problem string
	// Fix says what to do about it.
	Fix string
	// NeedsEscape marks text that the table could hold if it had an escape character.
	NeedsEscape bool
}

func (e *ValueError) Error() string { return fmt.Sprintf("a value %s. Fix: %s", e.Problem, e.Fix) }

// Inside rewords the error for the nested value that holds the bad one.
func (e *ValueError) Inside() *ValueError {
	const lead = "has a part that "
	e.Problem = lead + strings.TrimPrefix(e.Problem, lead)
	return e
}
