package model

import (
	"strconv"
	"strings"
)

// Quantity is an exact amount in thousandths: of a KiB for memory and disk,
// and of one for every other resource.
type Quantity int64

// Quantities to multiply by.
const (
	One Quantity = 1000
	KiB Quantity = One
	MiB          = 1024 * KiB
	GiB          = 1024 * MiB
)

// Resources maps a resource's name, such as "cpu" or "memory", to an amount.
type Resources map[string]Quantity

// IsSize reports whether a resource is measured in bytes.
func IsSize(resource string) bool { return resource == "memory" || resource == "disk" }

// Format spells an amount for a message about the problem.
func (p *Problem) Format(amount Quantity, resource string) string {
	if p.Spell != nil {
		return p.Spell(amount, resource)
	}
	return amount.Format(resource)
}

// Format spells q exactly, as a native file would for that resource: 2.5, 96G.
func (q Quantity) Format(resource string) string {
	suffix := ""
	if IsSize(resource) && q != 0 {
		step := 0
		// One decimal at most, or the smaller unit reads better.
		for ; step < 4 && q >= 1024*One && q%(1024*100) == 0; step++ {
			q /= 1024
		}
		suffix = "KMGTP"[step : step+1]
	}
	text := strconv.FormatInt(int64(q/One), 10)
	if part := q % One; part > 0 {
		text += "." + strings.TrimRight(strconv.Itoa(int(One + part))[1:], "0")
	}
	return text + suffix
}
