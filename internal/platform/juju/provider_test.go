package juju_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// These are the provider's resources as its documentation for 2.2 gives them.
// Decoding fails on any other argument, and on a missing one that is required.
type (
	tfMachine struct {
		Model       string            `hcl:"model_uuid"`
		Name        string            `hcl:"name,optional"`
		Base        string            `hcl:"base,optional"`
		Constraints string            `hcl:"constraints,optional"`
		Placement   string            `hcl:"placement,optional"`
		Annotations map[string]string `hcl:"annotations,optional"`
		Lifecycle   tfLifecycle       `hcl:"lifecycle,block"`
	}
	tfApplication struct {
		Model       string              `hcl:"model_uuid"`
		Name        string              `hcl:"name,optional"`
		Constraints string              `hcl:"constraints,optional"`
		Trust       bool                `hcl:"trust,optional"`
		Machines    []string            `hcl:"machines,optional"`
		Units       *int                `hcl:"units,optional"`
		Config      map[string]string   `hcl:"config,optional"`
		Resources   map[string]string   `hcl:"resources,optional"`
		Storage     map[string]string   `hcl:"storage_directives,optional"`
		Bindings    []map[string]string `hcl:"endpoint_bindings,optional"`
		Charm       struct {
			Name     string `hcl:"name"`
			Channel  string `hcl:"channel,optional"`
			Revision int    `hcl:"revision,optional"`
			Base     string `hcl:"base,optional"`
		} `hcl:"charm,block"`
		Expose *struct {
			Endpoints string `hcl:"endpoints,optional"`
			Spaces    string `hcl:"spaces,optional"`
			CIDRs     string `hcl:"cidrs,optional"`
		} `hcl:"expose,block"`
		Lifecycle tfLifecycle `hcl:"lifecycle,block"`
	}
	tfIntegration struct {
		Model string `hcl:"model_uuid"`
		Ends  []struct {
			Name     string `hcl:"name,optional"`
			Endpoint string `hcl:"endpoint,optional"`
			Offer    string `hcl:"offer_url,optional"`
		} `hcl:"application,block"`
	}
	tfOffer struct {
		Model       string   `hcl:"model_uuid"`
		Name        string   `hcl:"name,optional"`
		Application string   `hcl:"application_name"`
		Endpoints   []string `hcl:"endpoints"`
	}
	tfAccess struct {
		Offer   string   `hcl:"offer_url"`
		Admin   []string `hcl:"admin,optional"`
		Consume []string `hcl:"consume,optional"`
		Read    []string `hcl:"read,optional"`
	}
	tfLifecycle struct {
		Ignored     hcl.Expression `hcl:"ignore_changes"`
		CreateFirst bool           `hcl:"create_before_destroy,optional"`
	}
)

// What the provider's validators accept.
var (
	tfChannel  = regexp.MustCompile(`^([^/]+/(stable|candidate|beta|edge)(/[^/]+)?)?$`)
	tfBase     = regexp.MustCompile(`^([a-z]+@[0-9.]+)?$`)
	tfResource = regexp.MustCompile(`^0*[1-9][0-9]*$|/.*[a-zA-Z0-9]:\w`)
)

// tfState is Terraform's state and the model that it acts on.
type tfState struct {
	ids      map[string]string // the machine id at each address
	machines map[string]tfMachine
	hosts    map[string]string // by id, of all that the model has
	made     int

	// These are from the last file.
	applications map[string]tfApplication
	others       []string
	destroyed    []string // machine ids
}

func apply(t tester, text string) *tfState {
	t.Helper()
	state := &tfState{ids: map[string]string{}, hosts: map[string]string{}}
	state.apply(t, text)
	return state
}

// apply evaluates each resource in turn, so a reference to one that is not there fails.
func (s *tfState) apply(t tester, text string) {
	t.Helper()
	file, problems := hclsyntax.ParseConfig([]byte(text), "main.tf", hcl.InitialPos)
	if problems.HasErrors() || string(hclwrite.Format([]byte(text))) != text {
		t.Fatalf("not HCL as terraform fmt leaves it (%v):\n%s", problems, text)
	}
	scope := &hcl.EvalContext{
		Variables: map[string]cty.Value{"var": cty.ObjectVal(map[string]cty.Value{"model_uuid": cty.StringVal("uuid")})},
		Functions: map[string]function.Function{"file": function.New(&function.Spec{
			Params: []function.Parameter{{Type: cty.String}}, Type: function.StaticReturnType(cty.String),
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				return cty.StringVal("text of " + args[0].AsString()), nil
			},
		})},
	}
	blocks := file.Body.(*hclsyntax.Body).Blocks
	declared := s.refactor(t, blocks, scope)
	s.machines, s.applications, s.others, s.destroyed = map[string]tfMachine{}, map[string]tfApplication{}, nil, nil
	exported := map[string]map[string]cty.Value{}
	for _, block := range blocks {
		if block.Type != "resource" {
			continue
		}
		kind, name := block.Labels[0], block.Labels[1]
		key, value := s.add(t, kind, name, func(target any) {
			if problems := gohcl.DecodeBody(block.Body, scope, target); problems.HasErrors() {
				t.Fatalf("%v in\n%s", problems, text)
			}
		})
		if exported[kind] == nil {
			exported[kind] = map[string]cty.Value{}
		}
		exported[kind][name] = cty.ObjectVal(map[string]cty.Value{key: cty.StringVal(value)})
		scope.Variables[kind] = cty.ObjectVal(exported[kind])
	}
	for address, id := range s.ids {
		if !declared[address] {
			s.destroyed = append(s.destroyed, id)
			delete(s.ids, address)
		}
	}
}

// refactor carries out the moved, removed and import blocks, and gives the resources' addresses.
func (s *tfState) refactor(t tester, blocks hclsyntax.Blocks, scope *hcl.EvalContext) map[string]bool {
	declared, moves := map[string]bool{}, map[string]string{}
	address := func(block *hclsyntax.Block, key string) string {
		parts := block.Body.Attributes[key].Expr.Variables()[0]
		return parts.RootName() + "." + parts[1].(hcl.TraverseAttr).Name
	}
	for _, block := range blocks {
		if name := strings.Join(block.Labels, "."); block.Type == "resource" {
			if declared[name] || !hclsyntax.ValidIdentifier(block.Labels[1]) {
				t.Fatalf("%s cannot name a resource", name)
			}
			declared[name] = true
		}
	}
	for _, block := range slices.Backward(blocks) { // each chain from its start
		if block.Type != "moved" && block.Type != "removed" {
			continue
		}
		from := address(block, "from")
		if declared[from] || moves[from] != "" {
			t.Fatalf("Terraform rejects this %s block for %s", block.Type, from)
		}
		if moves[from] = block.Type; block.Type == "removed" {
			delete(s.ids, from)
		} else if to := address(block, "to"); s.ids[from] != "" && s.ids[to] == "" {
			s.ids[to] = s.ids[from]
			delete(s.ids, from)
		}
	}
	for _, block := range blocks {
		if block.Type != "import" {
			continue
		}
		id, _ := block.Body.Attributes["id"].Expr.Value(scope)
		if to, parts := address(block, "to"), strings.Split(id.AsString(), ":"); !declared[to] {
			t.Fatalf("%s is imported, but not declared", to)
		} else if strings.HasPrefix(to, "juju_machine.") && s.ids[to] == "" {
			s.ids[to] = parts[1]
		}
	}
	return declared
}

// add decodes and validates a resource, and gives the attribute that it exports.
func (s *tfState) add(t tester, kind, name string, decode func(any)) (key, value string) {
	switch kind {
	case "juju_machine":
		var machine tfMachine
		decode(&machine)
		return "machine_id", s.addMachine(t, kind+"."+name, machine)
	case "juju_application":
		var app tfApplication
		decode(&app)
		isValid := (app.Units == nil || app.Machines == nil) && tfChannel.MatchString(app.Charm.Channel) && tfBase.MatchString(app.Charm.Base)
		for _, resource := range app.Resources {
			isValid = isValid && tfResource.MatchString(resource)
		}
		if !isValid || len(slices.Compact(slices.Sorted(slices.Values(app.Machines)))) < len(app.Machines) {
			t.Errorf("the provider rejects %+v", app)
		}
		s.applications[app.Name] = app
		return "name", app.Name
	case "juju_offer":
		var offer tfOffer
		decode(&offer)
		s.others = append(s.others, fmt.Sprint(offer))
		return "url", "url of " + offer.Name
	case "juju_access_offer":
		var access tfAccess
		decode(&access)
		s.others = append(s.others, fmt.Sprint(access))
		return "id", ""
	}
	var integration tfIntegration
	if decode(&integration); len(integration.Ends) != 2 {
		t.Errorf("an integration has the ends %v", integration.Ends)
	}
	s.others = append(s.others, fmt.Sprint(integration.Ends))
	return "id", ""
}

// addMachine makes a machine, numbered from 100, unless the state has one at its address.
func (s *tfState) addMachine(t tester, address string, machine tfMachine) (id string) {
	var ignored []string
	for _, argument := range machine.Lifecycle.Ignored.Variables() {
		ignored = append(ignored, argument.RootName())
	}
	mustHave(t, fmt.Sprint(ignored), "base", "constraints", "placement") // a change to any of these replaces the machine
	if !tfBase.MatchString(machine.Base) || strings.Contains(machine.Constraints, "container=") || !machine.Lifecycle.CreateFirst {
		t.Errorf("the provider fails on %+v", machine)
	}
	if id = s.ids[address]; id == "" {
		id = fmt.Sprint(100 + s.made)
		kind, parent, contained := strings.Cut(machine.Placement, ":")
		if s.made++; contained {
			id = parent + "/" + kind + "/" + id
		}
		s.ids[address], s.hosts[id] = id, cmp.Or(s.hosts[parent], machine.Placement)
	}
	s.machines[id] = machine
	return id
}
