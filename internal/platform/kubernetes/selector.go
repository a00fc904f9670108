package kubernetes

import (
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

// requirement is an expression of a label selector or of a node selector's term.
type requirement struct {
	key, operator string
	values        []string
}

// selector picks what meets all its requirements, so an empty one picks everything.
type selector []requirement

// nothing is what an absent label selector picks.
var nothing = selector{{operator: "In"}}

func readSelector(t tree) selector {
	if t.IsNull() {
		return nothing
	}
	return append(equalTo(t.Get("matchLabels")), readRequirements(t.Get("matchExpressions"))...)
}

func equalTo(labels tree) (s selector) {
	for _, entry := range labels.Entries() {
		s = append(s, requirement{entry.Name(), "In", []string{entry.Text()}})
	}
	return s
}

func readRequirements(list tree) (s selector) {
	for _, item := range list.Items() {
		s = append(s, requirement{item.Get("key").Text(), item.Get("operator").Text(), texts(item.Get("values"))})
	}
	return s
}

func (s selector) matches(labels map[string]string) bool {
	for _, r := range s {
		value, has := labels[r.key]
		if r.operator == "In" || r.operator == "NotIn" {
			has = has && slices.Contains(r.values, value)
		}
		if has != (r.operator == "In" || r.operator == "Exists") {
			return false
		}
	}
	return true
}

// with adds a requirement on a pod's own value, for each of the keys that it has.
func (s selector) with(operator string, keys []string, labels map[string]string) selector {
	for _, key := range keys {
		if value, ok := labels[key]; ok && !slices.ContainsFunc(s, func(r requirement) bool {
			return r.key == key && r.operator == operator && slices.Equal(r.values, []string{value})
		}) {
			s = append(slices.Clip(s), requirement{key, operator, []string{value}})
		}
	}
	return s
}

// String spells a selector as kubectl does.
func (s selector) String() string {
	words := make([]string, len(s))
	for i, r := range s {
		values := strings.Join(r.values, ",")
		switch one := len(r.values) == 1; {
		case r.key == "":
			return "no selector"
		case r.operator == "Exists":
			words[i] = r.key
		case r.operator == "DoesNotExist":
			words[i] = "!" + r.key
		case r.operator == "Gt":
			words[i] = r.key + ">" + values
		case r.operator == "Lt":
			words[i] = r.key + "<" + values
		case r.operator == "In" && one:
			words[i] = r.key + "=" + values
		case one:
			words[i] = r.key + "!=" + values
		default:
			words[i] = r.key + " " + strings.ToLower(r.operator) + " (" + values + ")"
		}
	}
	return strings.Join(words, ",")
}

// nodeFilter is one line's choice of nodes.
type nodeFilter struct {
	field  string // nodeSelector, say
	hosts  model.Selector
	text   string
	weight int64
	at     model.Position
}

const nameField = "metadata.name"

// filter picks the nodes that meet any of some terms.
func (n *nodes) filter(field string, at model.Position, terms ...selector) nodeFilter {
	f := nodeFilter{field: field, at: at, hosts: model.Selector{}}
	var words []string
	for _, term := range terms {
		if len(term) == 0 {
			continue // matches no node
		}
		all := []model.Term{}
		for _, r := range term {
			all = append(all, n.hostTerms(r)...)
		}
		f.hosts, words = append(f.hosts, all), append(words, term.String())
	}
	if f.text = strings.Join(words, " or "); len(words) == 0 {
		f.hosts, f.text = model.Selector{{{Kind: model.OneOf, Key: "host"}}}, "an empty term, which matches none"
	}
	return f
}

func readNodeTerms(terms ...tree) (all []selector) {
	for _, term := range terms {
		all = append(all, append(readRequirements(term.Get("matchExpressions")), readRequirements(term.Get("matchFields"))...))
	}
	return all
}

func (n *nodes) hostTerms(r requirement) (terms []model.Term) {
	label := modelLabel(r.key)
	switch r.operator {
	case "Exists":
		return n.having(r.key)
	case "DoesNotExist":
		return []model.Term{{Kind: model.Absent, Key: label}}
	case "Gt":
		return []model.Term{{Kind: model.Greater, Key: label, Value: strings.Join(r.values, "")}}
	case "Lt":
		return []model.Term{{Kind: model.Less, Key: label, Value: strings.Join(r.values, "")}}
	}
	key := n.scope(r.key)
	var values []string
	for _, value := range r.values {
		_, isName := n.hostIndex[value]
		if name, ok := n.byHostname[value]; key == "host" && ok {
			values = append(values, name)
		} else if !strings.Contains(value, ",") && (key != "host" || !isName) {
			values = append(values, value)
		}
	}
	if r.key == nameField {
		key = "host"
	}
	switch {
	case r.operator == "NotIn":
		for _, value := range values {
			terms = append(terms, model.Term{Kind: model.NotEqual, Key: key, Value: value})
		}
		return terms
	case len(values) == 0:
		return []model.Term{{Kind: model.OneOf, Key: "host"}}
	case len(values) == 1:
		return []model.Term{{Kind: model.Equal, Key: key, Value: values[0]}}
	}
	return []model.Term{{Kind: model.OneOf, Key: key, Value: strings.Join(values, ",")}}
}

// both picks the hosts that two selectors pick.
func both(first, second model.Selector) (product model.Selector) {
	for _, a := range first {
		for _, b := range second {
			product = append(product, append(slices.Clip(a), b...))
		}
	}
	return product
}
