package native

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// Form is one way to write a rule.
type Form struct {
	Kind   model.RuleKind
	Verb   string
	Object string   // the key that tells it from the verb's other forms
	Takes  []string // its optional keys, besides name, soft and each
	Limit  int      // by default, as is Scope
	Scope  string
}

// FormOf says how a kind of rule is written.
func FormOf(kind model.RuleKind) Form {
	return forms[slices.IndexFunc(forms, func(f Form) bool { return f.Kind == kind })]
}

// The first form that fits is meant, so those with an object come first.
var forms = []Form{
	{model.OnHosts, "affinity", "hosts", nil, 0, "host"},
	{model.OffHosts, "anti-affinity", "hosts", nil, 0, "host"},
	{model.Beside, "affinity", "with", []string{"scope"}, 0, "host"},
	{model.AwayFrom, "anti-affinity", "with", []string{"scope", "max"}, 0, "host"},
	{model.Together, "affinity", "", []string{"scope"}, 0, "host"},
	{model.Apart, "anti-affinity", "", []string{"scope", "max"}, 1, "host"},
	{model.Spread, "spread", "", []string{"scope", "max-skew"}, 1, "zone"},
	{model.Isolate, "isolate", "", []string{"scope", "from"}, 0, "host"},
	{model.Stay, "stay", "", nil, 0, "host"},
}

var (
	commonRuleKeys = []string{"name", "soft", "each"}
	ruleKeys       = append([]string{"affinity", "anti-affinity", "spread", "isolate", "stay", "available",
		"hosts", "with", "from", "scope", "max", "max-skew", "min", "max-down"}, commonRuleKeys...)
)

func (f *Form) accepts(key string) bool {
	return key == f.Verb || key == f.Object || slices.Contains(f.Takes, key) || slices.Contains(commonRuleKeys, key)
}

func (f *Form) String() string {
	if f.Object == "" {
		return "`" + f.Verb + "`"
	}
	return "`" + f.Verb + "` and `" + f.Object + "`"
}

// ruleSet numbers rules from 1 through all the files that it reads.
type ruleSet struct {
	*reader
	rules        []model.Rule
	availability []model.Availability
	count        int
	named        map[string]model.Position
	// terms holds each selector's by its text, since many rules name the same units.
	terms map[string][]model.Term
}

func newRuleSet(r *reader) *ruleSet { return &ruleSet{reader: r, terms: map[string][]model.Term{}} }

func (s *ruleSet) read(section yamlnode.Node) {
	if !section.IsList() && !section.IsNull() {
		s.diags.Errorf(section.Pos(), "wrong-type", "rules must be a list, each rule starting with \"- \", not %s", section.Describe())
	}
	items := section.Items()
	if s.count+len(items) > limit.Rules {
		s.diags.Errorf(items[limit.Rules-s.count].Pos(), limit.Code, "there are more rules than the limit of %d", limit.Rules)
		return
	}
	if s.rules = slices.Grow(s.rules, len(items)); len(s.named) == 0 {
		s.named = make(map[string]model.Position, len(items))
	}
	for _, item := range items {
		if !item.IsNull() {
			s.count++
			s.rule(item)
		}
	}
}

func (s *ruleSet) rule(node yamlnode.Node) {
	before := len(s.diags.Items)
	fields := s.fields(node, "a rule", ruleKeys)
	has := func(key string) bool {
		return slices.ContainsFunc(fields, func(field yamlnode.Pair) bool { return field.Name() == key })
	}
	if has("available") {
		s.available(node, fields)
		return
	}
	at := slices.IndexFunc(forms, func(f Form) bool { return has(f.Verb) && (f.Object == "" || has(f.Object)) })
	if at < 0 {
		if len(s.diags.Items) == before {
			s.diags.Errorf(node.Pos(), "bad-rule", "a rule needs one of affinity, anti-affinity, spread, isolate, stay and available")
		}
		return
	}
	form := &forms[at]
	rule := model.Rule{ID: s.defaultID(), Kind: form.Kind, Scope: form.Scope, Limit: form.Limit, At: node.Pos()}
	for _, field := range fields {
		if form.accepts(field.Name()) {
			s.set(&rule, field)
		} else if field.Name() != "scope" || field.Value.Text() != form.Scope {
			s.diags.Errorf(field.Key.Pos(), "bad-rule", "a rule with %s cannot have `%s` too", form, field.Name())
		}
	}
	s.claimID(&rule)
	s.rules = append(s.rules, rule)
}

func (s *ruleSet) defaultID() string { return "rule:" + strconv.Itoa(s.count) }

func (s *ruleSet) claimID(rule *model.Rule) {
	if earlier, taken := s.named[rule.ID]; taken {
		s.diags.Errorf(rule.At, "duplicate-key", "the rule at %s is already called %q", earlier, rule.ID)
	}
	s.named[rule.ID] = rule.At
}

func (s *ruleSet) set(rule *model.Rule, field yamlnode.Pair) {
	switch key, value := field.Name(), field.Value; key {
	case "name":
		s.setText(&rule.ID, field)
	case "scope":
		s.setText(&rule.Scope, field)
		rule.Scope = builtIn(rule.Scope, "host", "zone")
	case "each":
		s.setText(&rule.Each, field)
		rule.Each = builtIn(rule.Each, "application", "stack")
	case "soft":
		rule.Weight = s.weight(value)
	case "max", "max-skew":
		if !value.IsNull() {
			rule.Limit = s.whole(value, key, 0, limit.Units)
		}
	case "hosts":
		rule.Hosts = s.selector(field)
	case "with", "from":
		rule.Others = s.selector(field)
	default:
		rule.Units = s.selector(field)
	}
}

func (s *ruleSet) setText(target *string, field yamlnode.Pair) {
	if text := s.text(field.Value, field.Name()); text != "" {
		*target = text
	}
}

// builtIn spells key as one of words does, if they differ only in letter case.
func builtIn(key string, words ...string) string {
	if lower := strings.ToLower(key); slices.Contains(words, lower) {
		return lower
	}
	return key
}

func (s *ruleSet) weight(node yamlnode.Node) int64 {
	if soft, ok := node.Bool(); ok && !soft {
		return 0
	} else if ok {
		return 1
	}
	return int64(s.whole(node, "soft, unless true or false,", 1, limit.Weight))
}

func (s *ruleSet) parseOnce(text string) (terms []model.Term, err error) {
	if terms = s.terms[text]; terms == nil {
		terms, err = ParseSelector(text)
		s.terms[text] = terms
	}
	return slices.Clip(terms), err
}

func (s *ruleSet) selector(field yamlnode.Pair) model.Selector {
	key, value := field.Name(), field.Value
	selector := model.Selector{}
	switch {
	case value.IsMap():
		s.diags.Errorf(value.Pos(), "wrong-type", "%s takes a selector, such as a name or key=value, not a map", key)
		return selector
	case value.IsNull() || value.IsList() && len(value.Items()) == 0:
		s.diags.Errorf(field.Key.Pos(), "bad-rule", "%s is empty; it needs a name, key=value or \"*\"", key)
	}
	for _, item := range s.scalars(value, key) {
		terms, err := s.parseOnce(item.Text())
		switch {
		case err != nil:
			s.diags.Errorf(item.Pos(), "bad-value", "%v", err)
		case key != "hosts" && slices.ContainsFunc(terms, func(term model.Term) bool { return term.Kind == model.AtLeast }):
			s.diags.Errorf(item.Pos(), "bad-value", "%s selects units, and >= applies only to hosts", key)
		default:
			selector = append(selector, terms)
		}
	}
	return selector
}
