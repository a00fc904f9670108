package search

// The numbers that tune the search. Each names the kinds of `bench/cmd run --kind`
// that it matters most to, and so are the ones to run when it changes.
const (
	// workPerEffort makes a unit of effort about a microsecond. A unit of work is
	// one look at a host's room or at a rule's counts. From planted.
	workPerEffort = 40

	// Construction samples between these many hosts for an item, the more the
	// fuller they will be. From planted at --fill 0.7,0.95, and packing.
	narrowestSample, widestSample = 10, 64
	// Where a sample has no clean host, it grows to longSample, and beyond that
	// while a budget of so many hosts for each item and host lasts. From planted and tenants.
	longSample, samplesPerItem, samplesPerHost = 96, 256, 64
	// clusterSample is how many domains with room a cluster chooses from. From rack-stacks.
	clusterSample = 32

	// repairWidth is how many hosts a step samples. From planted at --fill 0.95.
	repairWidth = 16
	// tabuTenure is the most steps for which an item is tabu after it moved. From packing.
	tabuTenure = 4
	// noise is the most that a move may make things worse by. From packing.
	noise = 0.5
	// threshold is added to any overload, in average items, so that a slight one
	// is still worth mending. From packing.
	threshold = 0.1

	// A violation that resists a step gains weight: a host's overload so many
	// average items, and each item on it so much. From packing.
	overloadRaise, itemRaise = 0.5, 0.5
	// Raised weights fade once each has been raised this often, on average, by
	// one of these factors. From packing and planted at --fill 0.95.
	fadeEvery, fade, thoroughFade = 6, 0.9, 0.98
	// homeWeight keeps a unit at home until a violation has resisted all else for
	// a while. From consolidate and services with a loss.
	homeWeight = 8
	// Where hosts matter more, it shrinks with the violations, or the steps of an attempt, beyond a few:
	// to this share at least. From consolidate.
	fewViolations, fewSteps, leastHomeShare = 32, 1000, 1.0 / 16

	// leastPatience is the fewest steps that a perturbation gets to pay off. From torn.
	leastPatience = 24
	// stallSteps without progress make a confined search open more hosts. From packing.
	stallSteps = 2000
	// proposals is how many exchanges of hosts a perturbation looks at, on average. From packing.
	proposals = 64
)
