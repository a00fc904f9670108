package yamlnode

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/model"
)

// Budget keeps the files of one run within [limit.Memory]. The zero value has all of
// that left, and it is safe for concurrent use.
type Budget struct{ taken atomic.Int64 }

// What parsing takes beyond the text itself, in bytes, with a reader's share.
const (
	yamlTextCopies = 3 // yaml.v3 copies scalars and comments as it scans them
	yamlValueBytes = 190
	partTextCopies = 2
	partValueBytes = 64
	jsonValueBytes = 36
)

// Take reserves bytes, and reports whether there were that many.
func (b *Budget) Take(bytes int64) bool {
	if b.taken.Add(bytes) > limit.Memory {
		b.taken.Add(-bytes)
		return false
	}
	return true
}

// Fork gives a budget with as much left, which b does not share.
func (b *Budget) Fork() *Budget {
	fork := &Budget{}
	fork.taken.Store(b.taken.Load())
	return fork
}

// OverBudget refuses a file that does not fit beside the others.
func OverBudget(name string) *model.Diagnostic {
	return &model.Diagnostic{Severity: model.Error, Code: limit.Code, At: model.Position{File: name},
		Text: fmt.Sprintf("with this file, the inputs would take more than the limit of %d MiB of memory; JSON takes a fifth of what YAML does, and a listing can be cut to the fields that berth reads", limit.Memory>>20)}
}

// mostYAMLValues reckons a text's values from its punctuation, since yaml.v3 cannot be
// stopped once it has too many. It takes comments and quoted text for YAML too.
func mostYAMLValues(text string) (values int64) {
	const keyAndValue = 2
	// An item of { } with no colon is a key with an empty value, and one of [ ] with a colon is a map.
	awaitsColon, hasBrackets := false, false
	var inMap uint64 // a bit for each open bracket, the innermost lowest
	for i := range len(text) {
		switch char := text[i]; char {
		case ':', '-', '?':
			isIndicator := i+1 == len(text) || text[i+1] <= ' ' || text[i+1] >= 0xc2 || char == ':' && i > 0 && strings.IndexByte(`"']}`, text[i-1]) >= 0
			if isIndicator && char == '-' {
				values++
			} else if isIndicator || char == '?' && hasBrackets {
				if awaitsColon && inMap&1 == 0 {
					values++
				}
				values, awaitsColon = values+keyAndValue, false
			}
		case ',', '{', '[', '}', ']':
			if awaitsColon {
				values += keyAndValue
			}
			switch char {
			case '{':
				inMap = inMap<<1 | 1
			case '[':
				inMap <<= 1
			case '}', ']':
				inMap >>= 1
			}
			hasBrackets = hasBrackets || char != ','
			awaitsColon = hasBrackets && char != '}' && char != ']'
		}
	}
	return values
}
