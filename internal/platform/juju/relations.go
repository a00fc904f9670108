package juju

import (
	"regexp"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
)

var (
	validEnd = regexp.MustCompile(`^` + namePattern + `(?::` + endpointPattern + `)?$`)
	// validOfferURL is [CONTROLLER:][USER/]MODEL.OFFER[:ENDPOINT].
	validOfferURL = regexp.MustCompile(`^(?:[^:/]*:)?/?(?:[a-zA-Z0-9][a-zA-Z0-9.+@-]*/)?[a-z0-9][a-z0-9-]*\.` + namePattern + `(?::[^:]+)?$`)
)

type relation struct {
	ends [2]relationEnd
	item yamlnode.Tree
}

// relationEnd has no endpoint where Juju is left to infer it.
type relationEnd struct{ app, endpoint string }

func (e relationEnd) String() string { return strings.TrimSuffix(e.app+":"+e.endpoint, ":") }

// readOffers checks the saas section, and gives the URL of each name.
func (b *bundle) readOffers(diags *diag.List) map[string]string {
	urls := map[string]string{}
	for _, offer := range b.tree.Get("saas").Entries() {
		verifyName(offer, "a saas entry", diags)
		if app := b.appByName[offer.Name()]; app != nil && !app.staged {
			diags.Errorf(offer.KeyPos(), "duplicate-key", "%s is the name of both an application and a saas entry", offer.Name())
		}
		url := offer.Get("url")
		if url.Text() != "" && !validOfferURL.MatchString(url.Text()) {
			diags.Errorf(url.At(), "bad-value", "an offer's URL is [CONTROLLER:][USER/]MODEL.OFFER, not %q", url.Text())
		}
		urls[offer.Name()] = url.Text()
	}
	return urls
}

func (b *bundle) readRelations(diags *diag.List) {
	b.offers = b.readOffers(diags)
	seen := map[[2]relationEnd]bool{}
	for _, item := range b.tree.Get("relations").Items() {
		ends := item.Items()
		if len(ends) != 2 {
			if item.IsList() || item.IsNull() { // anything else has the wrong type, and was reported
				diags.Errorf(item.At(), "bad-relation", "a relation has two ends, not %d", len(ends))
			}
			continue
		}
		first, firstKnown := b.readEnd(ends[0], diags)
		second, secondKnown := b.readEnd(ends[1], diags)
		switch {
		case !firstKnown || !secondKnown:
		case first.app == second.app:
			diags.Errorf(ends[0].At(), "bad-relation", "%s cannot be related to itself", first.app)
		case !seen[[2]relationEnd{first, second}]:
			seen[[2]relationEnd{first, second}], seen[[2]relationEnd{second, first}] = true, true
			b.relations = append(b.relations, relation{[2]relationEnd{first, second}, item})
		default:
			diags.Errorf(ends[0].At(), "bad-relation", "the relation of %s and %s is given twice", first, second)
		}
	}
}

func (b *bundle) readEnd(item yamlnode.Tree, diags *diag.List) (end relationEnd, known bool) {
	if !validEnd.MatchString(item.Text()) {
		diags.Errorf(item.At(), "bad-relation", "an end of a relation is APPLICATION or APPLICATION:ENDPOINT, not %s", item.Node.Describe())
		return end, false
	}
	end.app, end.endpoint, _ = strings.Cut(item.Text(), ":")
	_, offered := b.offers[end.app]
	switch app := b.appByName[end.app]; {
	case offered || app != nil && !app.staged:
		return end, true
	case app != nil:
		diags.Errorf(item.At(), "bad-relation", "%s runs in the model, but Juju relates only what the bundle itself lists", end.app)
	default:
		diags.Errorf(item.At(), "unknown-name", "the bundle has no application %q to relate%s", end.app, diags.Hint(end.app, b.appNames))
	}
	return end, false
}
