package ground

// UnionFind holds disjoint sets of numbers, each named by its lowest.
type UnionFind []int32

// NewUnionFind puts each number below n in a set of its own.
func NewUnionFind(n int) UnionFind {
	parent := make(UnionFind, n)
	for i := range parent {
		parent[i] = int32(i)
	}
	return parent
}

// Find gives the lowest number in the set of one.
func (parent UnionFind) Find(i int32) int32 {
	for ; parent[i] != i; i = parent[i] {
		parent[i] = parent[parent[i]]
	}
	return i
}

// Union joins the sets of two numbers.
func (parent UnionFind) Union(i, j int32) {
	i, j = parent.Find(i), parent.Find(j)
	parent[max(i, j)] = min(i, j)
}
