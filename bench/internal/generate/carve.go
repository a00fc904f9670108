package generate

import (
	"fmt"
	"math"
	"slices"

	"github.com/berth-planner/berth/model"
)

// Hosts are carved into pieces, and pieces of one size are dealt out to
// applications. That gives any fill at once, with no search.

var (
	hostSizes  = []size{{32, 128}, {48, 192}, {64, 256}, {64, 512}, {96, 256}}
	pieceCores = []int{1, 2, 2, 3, 4, 4, 6, 8, 8, 12, 16, 20}
	gibPerCore = []int{1, 2, 3, 4, 6, 8, 12}
)

// lot is what the pieces of one application have in common.
type lot struct {
	size size
	// picky pieces are all on hosts with an SSD.
	picky bool
}

// stock is the pieces not yet dealt, each known by its host.
type stock struct {
	lots   []lot // in the order of their first piece
	byZone map[lot][][]*host
}

func (d *draft) plant() { d.deal(d.carveHosts(), d.addService) }

func (d *draft) carveHosts() *stock {
	var pieces stock
	var all, carved size
	tenants := 0
	for i := range d.Size {
		h := d.addHost(pick(d, hostSizes))
		all = size{all.cores + h.size.cores, all.gib + h.size.gib}
		// What rounding left on earlier hosts is made up for here.
		room := size{min(h.size.cores, share(all.cores, d.Fill)-carved.cores), min(h.size.gib, share(all.gib, d.Fill)-carved.gib)}
		carved = size{carved.cores + room.cores, carved.gib + room.gib}
		if tenants < share(i+1, d.Tenants) {
			d.addTenant(h, d.carve(room))
			tenants++
		} else {
			d.shelve(&pieces, h, d.carve(room))
		}
	}
	if tenants > 0 {
		d.isolateTenants()
	}
	return &pieces
}

// pack leaves no core free on some of many equal hosts, so no plan takes fewer.
func (d *draft) pack() {
	var pieces stock
	full := share(d.Size, d.Fill)
	for i := range d.Size {
		if h := d.addHost(size{64, 256}); i < full {
			d.shelve(&pieces, h, d.carve(size{64, 240}))
		}
	}
	d.Soft = 0
	d.deal(&pieces, d.addService)
	d.answer.Objective, d.answer.Optimum = model.Hosts, int64(full)
}

func share(of int, part float64) int { return int(math.Round(float64(of) * part)) }

// carve cuts room into pieces that add up to it. The last is whatever remains.
func (d *draft) carve(room size) (pieces []size) {
	for {
		cores := pick(d, pieceCores)
		// Of two ratios, the nearer to the room's keeps the remainder in proportion.
		one, other := cores*pick(d, gibPerCore), cores*pick(d, gibPerCore)
		off := func(gib int) int { return max(gib*room.cores-cores*room.gib, cores*room.gib-gib*room.cores) }
		if off(other) < off(one) {
			one = other
		}
		piece := size{cores, one}
		if piece.cores >= room.cores || piece.gib >= room.gib {
			return append(pieces, room)
		}
		pieces, room = append(pieces, piece), room.less(piece)
	}
}

func (d *draft) shelve(pieces *stock, h *host, sizes []size) {
	if pieces.byZone == nil {
		pieces.byZone = map[lot][][]*host{}
	}
	for _, piece := range sizes {
		key := lot{piece, h.ssd && d.chance(d.Rules/2)}
		if pieces.byZone[key] == nil {
			pieces.lots = append(pieces.lots, key)
			pieces.byZone[key] = make([][]*host, d.Zones)
		}
		pieces.byZone[key][h.zone] = append(pieces.byZone[key][h.zone], h)
	}
}

// deal gives out each lot a zone at a time, so that most applications are spread.
func (d *draft) deal(pieces *stock, add func(lot, []*host)) {
	for _, key := range pieces.lots {
		zones, longest := pieces.byZone[key], 0
		for _, zone := range zones {
			shuffle(d, zone)
			longest = max(longest, len(zone))
		}
		var row []*host
		for i := range longest {
			for _, zone := range zones {
				if i < len(zone) {
					row = append(row, zone[i])
				}
			}
		}
		for len(row) > 0 {
			units := min(len(row), d.replicas())
			add(key, row[:units])
			row = row[units:]
		}
	}
}

// replicas is mostly a handful and now and then dozens.
func (d *draft) replicas() int {
	units := pick(d, []int{1, 2, 3, 3, 4, 5, 7})
	for units < 50 && d.chance(0.4) {
		units *= 2
	}
	return units
}

func (d *draft) addTenant(h *host, pieces []size) {
	stack := fmt.Sprint("tenant-", len(d.apps))
	for i, piece := range pieces {
		d.addApp(fmt.Sprint(stack, "-", i), []*host{h}, ", stack: %s, labels: {tenancy: sole}, needs: {%s}", stack, piece)
	}
}

func (d *draft) isolateTenants() {
	d.addRule("affinity: tenancy=sole, each: stack")
	d.addRule("isolate: tenancy=sole, each: stack")
}

func shareAHost(a, b *application) bool {
	return slices.ContainsFunc(a.homes, func(h *host) bool { return slices.Contains(b.homes, h) })
}
