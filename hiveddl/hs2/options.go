package hs2

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// option is the name of a URL option, as beeline spells it.
type option string

const (
	optUser     option = "user"
	optPassword option = "password"
	optAuth     option = "auth"
)

// supported lists each option, with its values where only a few make sense.
var supported = map[option][]string{
	optUser:     nil,
	optPassword: nil,
	optAuth:     {"none", "nosasl", "ldap", "custom", "pam"},
}

// options holds a URL's options. The values of those with a fixed choice are in lower case.
type options map[option]string

func (o options) parse(list string) error {
	pairs, err := splitPairs(list)
	if err != nil {
		return err
	}
	for _, p := range pairs {
		name, ok := lookUpOption(p.key)
		if !ok {
			return errors.New("has an unsupported option")
		}
		if err := o.set(name, p.value); err != nil {
			return err
		}
	}
	return nil
}

func lookUpOption(key string) (option, bool) {
	for name := range supported {
		if strings.EqualFold(string(name), key) {
			return name, true
		}
	}
	return "", false
}

func (o options) set(name option, value string) error {
	if choices := supported[name]; choices != nil {
		value = strings.ToLower(value)
		if !slices.Contains(choices, value) {
			return fmt.Errorf("has an unsupported value for %s: use one of %s", name, strings.Join(choices, ", "))
		}
	}
	o[name] = value
	return nil
}

func (o options) defaultPort() string { return defaultPort }
