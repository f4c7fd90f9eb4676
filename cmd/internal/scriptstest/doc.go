// Package scriptstest holds the tests of what surrounds the binary: its manual, its packages, the demo and the benchmark.
package scriptstest
