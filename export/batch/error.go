package batch

import "fmt"

// ValueError is a value that its destination cannot hold. Whoever knows the batch adds the column's name and the row's identity.
type ValueError struct {
	// Column and Row index the batch. Row is the top-level row even when the value is nested.
	Column, Row int
	// Problem says what was found and what is needed, as in "300 is outside tinyint's range of -128 to 127".
	Problem string
	// Fix says what to do about it.
	Fix string
}

func (e *ValueError) Error() string { return fmt.Sprintf("%s. Fix: %s", e.Problem, e.Fix) }
