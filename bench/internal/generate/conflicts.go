package generate

// The applications of a conflict need no cpu or memory and no other rule names
// them, so the rest of the problem has no part in it.

const (
	vaultHosts = 4
	// smallest is the least Spec.Size: the vault, and as many hosts outside it.
	smallest = 2 * vaultHosts
)

func (d *draft) addGuilty(id, fields string) {
	d.addRule("name: %s, %s", id, fields)
	d.answer.Guilty = append(d.answer.Guilty, id)
}

func (d *draft) addHomeless(name string, units int, fields string) {
	d.addApp(name, make([]*host, units), "%s", fields)
}

// vault puts a few hosts in pool=vault, and gives them and as many others.
func (d *draft) vault() (hosts []*host) {
	for i, n := range d.random.Perm(len(d.hosts))[:smallest] {
		if hosts = append(hosts, d.hosts[n]); i < vaultHosts {
			d.hosts[n].pool = "vault"
		}
	}
	return hosts
}

func (d *draft) tooManyReplicas() {
	d.vault()
	d.addHomeless("keys", vaultHosts+1, "")
	d.addGuilty("keys-in-vault", "affinity: keys, hosts: pool=vault")
	d.addGuilty("keys-apart", "anti-affinity: keys")
}

func (d *draft) tooFewGPUs() {
	for _, h := range d.vault() {
		h.gpus = 4
	}
	d.addHomeless("train", vaultHosts+1, ", needs: {gpu: 2}")
	d.addHomeless("infer", 2*vaultHosts-1, ", needs: {gpu: 1}")
	d.addGuilty("train-in-vault", "affinity: train, hosts: pool=vault")
	d.addGuilty("infer-in-vault", "affinity: infer, hosts: pool=vault")
	d.answer.Guilty = append(d.answer.Guilty, "capacity:gpu")
}

func (d *draft) triangle() {
	for _, name := range []string{"ledger", "journal", "audit"} {
		d.addHomeless(name, 2, "")
	}
	d.addGuilty("ledger-by-journal", "affinity: ledger, with: journal")
	d.addGuilty("journal-by-audit", "affinity: journal, with: audit, scope: rack")
	d.addGuilty("ledger-far-from-audit", "anti-affinity: ledger, with: audit, scope: zone")
}

func (d *draft) spreadYetTogether() {
	d.addHomeless("quorum", 3, "")
	d.addGuilty("quorum-spread", "spread: quorum")
	d.addGuilty("quorum-in-one-rack", "affinity: quorum, scope: rack")
}
