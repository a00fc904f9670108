package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// mirrored is applications of two units, each a pair of hosts. To Ganeti they
// are DRBD instances, with a primary node and a secondary.
type mirrored struct {
	hosts int
	pairs [][2]int
}

// newMirrored draws the pairs at random. If hidden is not 0, that many waves will do.
func newMirrored(hosts, unitsPerHost, hidden int) mirrored {
	random, m := rand.New(rand.NewPCG(1, 0)), mirrored{hosts: hosts}
	wave := random.Perm(hosts)
	for 2*len(m.pairs) < hosts*unitsPerHost {
		if a, b := random.IntN(hosts), random.IntN(hosts); a != b && (hidden == 0 || wave[a]%hidden != wave[b]%hidden) {
			m.pairs = append(m.pairs, [2]int{a, b})
		}
	}
	return m
}

func (m mirrored) forBerth() fstest.MapFS {
	site, units := fmt.Appendf(nil, "berth: 1\nhosts: {h: {count: %d}}\napplications:\n", m.hosts), []string(nil)
	for i, pair := range m.pairs {
		site = fmt.Appendf(site, "  a%d: {units: 2}\n", i)
		units = append(units, fmt.Sprintf(`"a%d/0": {"host": "h-%d"}, "a%[1]d/1": {"host": "h-%[3]d"}`, i, pair[0], pair[1]))
	}
	return fstest.MapFS{"site.yaml": {Data: site}, "plan.json": {Data: []byte(`{"version": 1, "units": {` + strings.Join(units, ",\n") + "}}")}}
}

// forGaneti writes the text format of htools(1): groups, nodes, instances, tags and policies.
func (m mirrored) forGaneti() []byte {
	text := []byte("default|group|preferred||\n\n")
	for h := range m.hosts {
		role := "N"
		if h == 0 {
			role = "M"
		}
		text = fmt.Appendf(text, "h-%d|1000000|0|1000000|1000000|1000000|64|%s|group|1||N|0|1|1.0\n", h, role)
	}
	text = append(text, '\n')
	for i, pair := range m.pairs {
		text = fmt.Appendf(text, "a%d|1|1|1|running|Y|h-%d|h-%d|drbd||1|-\n", i, pair[0], pair[1])
	}
	return append(text, "\n\n"...)
}

// check holds waves to the pairs, whoever found them.
func (m mirrored) check(b *testing.B, waves [][]string) {
	waveOf := map[string]int{}
	for i, wave := range waves {
		for _, host := range wave {
			waveOf[host] = i
		}
	}
	if len(waveOf) != m.hosts {
		b.Fatalf("the waves have %d of %d hosts", len(waveOf), m.hosts)
	}
	for _, pair := range m.pairs {
		if waveOf[fmt.Sprint("h-", pair[0])] == waveOf[fmt.Sprint("h-", pair[1])] {
			b.Fatalf("hosts %v are in one wave", pair)
		}
	}
}

// BenchmarkHroller sets `berth waves` against Ganeti's `hroller --offline-maintenance`,
// in waves and in time, with and without a hidden grouping.
func BenchmarkHroller(b *testing.B) {
	hroller, err := exec.LookPath("hroller")
	if err != nil {
		// go test prints a benchmark's skip only under -v.
		fmt.Println("BenchmarkHroller skipped: hroller is not installed; Debian has it in ganeti-htools")
		b.SkipNow()
	}
	for _, shape := range []struct{ hosts, unitsPerHost, hidden int }{{300, 40, 5}, {300, 40, 0}, {1000, 10, 0}} {
		b.Run(fmt.Sprintf("hosts=%d,units=%d,hidden=%d", shape.hosts, shape.unitsPerHost, shape.hidden), func(b *testing.B) {
			m, path := newMirrored(shape.hosts, shape.unitsPerHost, shape.hidden), filepath.Join(b.TempDir(), "cluster.data")
			if err := os.WriteFile(path, m.forGaneti(), 0o600); err != nil {
				b.Fatal(err)
			}
			files := m.forBerth()
			var seconds, waves [2]float64
			for b.Loop() {
				var groups [2][][]string
				seconds[0] += timed(func() { groups[0] = wavesOf(b, files).Groups })
				seconds[1] += timed(func() {
					out, err := exec.CommandContext(b.Context(), hroller, "--text-data", path, "--offline-maintenance", "--no-headers").Output()
					if err != nil {
						b.Fatal(err)
					}
					for _, line := range strings.Fields(string(out)) {
						groups[1] = append(groups[1], strings.Split(line, ","))
					}
				})
				for i := range groups {
					m.check(b, groups[i])
					waves[i] += float64(len(groups[i]))
				}
			}
			reportRatio(b, "sec", seconds[0], seconds[1])
			reportRatio(b, "waves", waves[0], waves[1])
		})
	}
}
