//go:build stack && slow

package verify_test

import "testing"

func TestFindsEachFaultInAMillionRows(t *testing.T) { findEachFault(t, 1_000_000) }
