package sat

import "slices"

// Count is a number in unary: Base, plus one for each literal that holds. Each
// literal implies the one before it.
type Count struct {
	Base int
	Lits []Lit
}

// Bit is 1 when the literal holds and otherwise 0.
func Bit(lit Lit) Count {
	switch lit {
	case True:
		return Count{Base: 1}
	case False:
		return Count{}
	}
	return Count{Lits: []Lit{lit}}
}

// NewCount makes a number from least to most.
func (f *Formula) NewCount(least, most int) Count {
	count := f.unordered(least, most)
	for i := 1; i < len(count.Lits); i++ {
		f.Add(count.Lits[i].Not(), count.Lits[i-1])
	}
	return count
}

func (f *Formula) unordered(least, most int) Count {
	lits := make([]Lit, max(0, most-least))
	for i := range lits {
		lits[i] = f.NewLit()
	}
	return Count{least, lits}
}

// Most is the highest value that the count can take.
func (c Count) Most() int { return c.Base + len(c.Lits) }

// Reaches holds when the count is n or more.
func (c Count) Reaches(n int) Lit {
	switch {
	case n <= c.Base:
		return True
	case n > c.Most():
		return False
	}
	return c.Lits[n-c.Base-1]
}

// Capped is min(c, n).
func (c Count) Capped(n int) Count {
	return Count{min(c.Base, n), c.Lits[:min(len(c.Lits), max(0, n-c.Base))]}
}

// Over is max(0, c-n).
func (c Count) Over(n int) Count {
	return Count{max(0, c.Base-n), c.Lits[min(len(c.Lits), max(0, n-c.Base)):]}
}

// Under is max(0, n-c).
func (c Count) Under(n int) Count {
	c = c.Capped(n)
	lits := make([]Lit, len(c.Lits))
	for i, lit := range c.Lits {
		lits[len(lits)-1-i] = lit.Not()
	}
	return Count{n - c.Most(), lits}
}

// split parts counts into the sum of their bases and what varies above it.
func split(counts []Count) (base, span int, open []Count) {
	for _, count := range counts {
		base, span = base+count.Base, span+len(count.Lits)
		if len(count.Lits) > 0 {
			open = append(open, Count{Lits: count.Lits})
		}
	}
	return base, span, open
}

func firsts(open []Count) []Lit {
	lits := make([]Lit, len(open))
	for i, count := range open {
		lits[i] = count.Lits[0]
	}
	return lits
}

func complements(open []Count) []Count {
	rest := make([]Count, len(open))
	for i, count := range open {
		rest[i] = count.Under(count.Most())
	}
	return rest
}

// Sum is the total of the counts, capped at most.
func (f *Formula) Sum(counts []Count, most int) Count {
	f.Step()
	base, _, open := split(counts)
	if base >= most || len(open) == 0 {
		return Count{Base: min(base, most)}
	}
	return Count{base, f.totalize(open, most-base).Lits}
}

// totalize is Bailleux and Boufkhad's totalizer, with clauses both ways.
func (f *Formula) totalize(open []Count, most int) Count {
	if len(open) == 1 {
		return open[0].Capped(most)
	} else if most == 1 {
		return Bit(f.Any(firsts(open)...))
	}
	a, b := f.totalize(open[:len(open)/2], most), f.totalize(open[len(open)/2:], most)
	sum := f.unordered(0, min(most, a.Most()+b.Most()))
	for i := 0; i <= a.Most(); i++ {
		for j := 0; j <= min(b.Most(), most-i); j++ {
			f.Add(a.Reaches(i).Not(), b.Reaches(j).Not(), sum.Reaches(i+j))
			f.Add(a.Reaches(i+1), b.Reaches(j+1), sum.Reaches(i+j+1).Not())
		}
	}
	return sum
}

// AtMost demands, when guard holds, that the counts add up to n or less.
func (f *Formula) AtMost(guard Lit, counts []Count, n int) {
	f.Step()
	base, span, open := split(counts)
	switch n -= base; {
	case n >= span:
	case n < 0:
		f.Add(guard.Not())
	case n <= 1:
		for _, count := range open {
			f.Add(guard.Not(), count.Reaches(n+1).Not())
		}
		if n == 1 {
			f.atMostOne(guard, firsts(open))
		}
	case 2*n > span:
		f.Add(guard.Not(), f.Sum(complements(open), span-n).Reaches(span-n))
	default:
		f.Add(guard.Not(), f.Sum(open, n+1).Reaches(n+1).Not())
	}
}

// pairwise is the longest list that is cheapest to keep apart pair by pair.
const pairwise = 12

func (f *Formula) atMostOne(guard Lit, lits []Lit) {
	if len(lits) > pairwise {
		var leaders []Lit
		for team := range slices.Chunk(lits, pairwise) {
			f.atMostOne(guard, team)
			leaders = append(leaders, f.Any(team...))
		}
		f.atMostOne(guard, leaders)
		return
	}
	for i, a := range lits {
		for _, b := range lits[:i] {
			f.Add(guard.Not(), a.Not(), b.Not())
		}
	}
}

// Exactly demands, when guard holds, that the counts add up to n.
func (f *Formula) Exactly(guard Lit, counts []Count, n int) {
	base, span, open := split(counts)
	if n -= base; 2*n > span {
		open, n = complements(open), span-n
	}
	switch {
	case n <= 0:
		f.AtMost(guard, open, n)
	case n == 1:
		f.AtMost(guard, open, n)
		f.Add(append(firsts(open), guard.Not())...)
	default:
		sum := f.Sum(open, n+1)
		f.Add(guard.Not(), sum.Reaches(n))
		f.Add(guard.Not(), sum.Reaches(n+1).Not())
	}
}
