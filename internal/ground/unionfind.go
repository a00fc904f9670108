package ground

// unionFind holds disjoint sets of numbers, each named by its lowest.
type unionFind []int32

func newUnionFind(n int) unionFind {
	parent := make(unionFind, n)
	for i := range parent {
		parent[i] = int32(i)
	}
	return parent
}

func (parent unionFind) find(i int32) int32 {
	for ; parent[i] != i; i = parent[i] {
		parent[i] = parent[parent[i]]
	}
	return i
}

func (parent unionFind) union(i, j int32) {
	i, j = parent.find(i), parent.find(j)
	parent[max(i, j)] = min(i, j)
}
