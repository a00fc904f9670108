package instrument

// The names of the subsolvers, as statistics show them and a [Recorder] takes them.
const (
	Counting       = "counting"
	LocalSearch    = "local-search"
	FixedMoves     = "fixed-moves"
	Neighbourhoods = "neighbourhoods"
	WholeSAT       = "whole-sat"
	Decomposition  = "decomposition"
	SecondSearch   = "second-search"
	TradeOffs      = "trade-offs"
	TabuCol        = "tabucol"
	SetCovering    = "set-covering"
	Components     = "components"
)
