// Package scriptstest holds the slow tests of what surrounds the binary: its packages, the demo and the benchmark.
package scriptstest
