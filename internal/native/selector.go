package native

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/berth-planner/berth/model"
)

var otherComparison = regexp.MustCompile(`^[\w.-]+\s*(?:[<>]\s*\d|<\s*=|=\s*[=>~])`)

// ParseSelector reads one alternative of a selector: terms joined by commas.
func ParseSelector(text string) ([]model.Term, error) {
	var terms []model.Term
	for part := range strings.SplitSeq(text, ",") {
		term, err := parseTerm(strings.TrimSpace(part))
		if err != nil {
			return nil, fmt.Errorf("the selector %q %w", text, err)
		}
		terms = append(terms, term)
	}
	return terms, nil
}

func parseTerm(text string) (model.Term, error) {
	if text == "" {
		return model.Term{}, errors.New("has an empty term; write a name, key=value or key!=value")
	}
	if strings.ContainsAny(text, "<>=") && otherComparison.MatchString(text) {
		return model.Term{}, errors.New("compares in a way that berth does not know; use =, != or >=")
	}
	key, value, compares := strings.Cut(text, "=")
	if !compares {
		return model.Term{Kind: model.Named, Value: text}, nil
	}
	term := model.Term{Kind: model.Equal, Value: strings.TrimSpace(value)}
	key = strings.TrimSpace(key)
	if rest, ok := strings.CutSuffix(key, "!"); ok {
		term.Kind, key = model.NotEqual, rest
	} else if rest, ok := strings.CutSuffix(key, ">"); ok {
		term.Kind, key = model.AtLeast, rest
	}
	if term.Key = strings.TrimSpace(key); term.Key == "" {
		return model.Term{}, errors.New("has no key before its =")
	}
	if term.Kind != model.AtLeast {
		return term, nil
	}
	resource := ResourceName(term.Key)
	least, err := ParseQuantity(resource, term.Value)
	if err != nil {
		return model.Term{}, fmt.Errorf("has a bad amount: %w", err)
	}
	return model.Term{Kind: model.AtLeast, Key: resource, Amount: least}, nil
}
