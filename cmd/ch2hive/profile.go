package main

import (
	"log"
	"os"
	"runtime/pprof"
)

// startProfile writes a CPU profile into the directory that CH2HIVE_PROFILE_DIR names, if any, until stop is called.
func startProfile() (stop func()) {
	dir := os.Getenv("CH2HIVE_PROFILE_DIR")
	if dir == "" {
		return func() {}
	}
	file, err := os.CreateTemp(dir, "ch2hive-*.pprof")
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Print("no CPU profile: ", err)
	}
	return pprof.StopCPUProfile
}
