// Package inventory reads the listings of hosts that the platforms print.
package inventory
