package workflow

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./:,@+-]+$`)

// The scheduler replaces ${...} and $[...] in a script's text, quoted or not. An empty pair of quotes after each
// dollar hides them from it, and means nothing to the shell.
var escaper = strings.NewReplacer(`'`, `'\''`, `$`, `$''`)

// quote joins words so that the scheduler and then sh pass each on unchanged.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + escaper.Replace(word) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
