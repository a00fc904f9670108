package native_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

func readSheet(text string, needed ...string) (hosts []model.Host, said string) {
	var diags diag.List
	rows := native.ReadSheet(platform.NewSource("hosts.csv", []byte(text)), needed, &diags)
	hosts = native.Read(nil, &platform.HostSet{}, &diags, rows).Hosts
	for _, item := range diags.Items {
		said += fmt.Sprintf("%d %s %s\n", item.At.Line, item.Code, item.Text)
	}
	return hosts, said
}

// These are one inventory, as different programs and people save it.
var sameSheets = map[string]string{
	"plain":      "name,zone,rack,cpu,memory,gpu,tags,cost,state\nash,az1,r1,16,63.5G,2,\"a, b\",1200,\nelm,az2,r2,0.5,2T,,,,down\n",
	"semicolons": "\ufeffsep=;\r\nRacks, spring;;\r\n;;\r\nHostname;Zone;RACK;Cores;RAM [GB];GPU;Tags;Cost;State\r\nash;az1;r1;16;63,5;2;a, b;1.200 €;Ready\r\n;;;\r\nelm;az2;r2;0,5;2 048,0;;;;Offline\r\n",
	"tabs":       "Host\tZone\tRack\tvCPUs\tMemory_MiB\tgpu\tTags\tCost\tState\nash\taz1\tr1\t16.0\t65024\t2\ta b\t$1,200\tactive\n# spare\nelm\taz2\tr2\t500m\t2 TB\t\t\t\tDOWN\n",
	"typed":      ", Name, Zone, Rack, CPU, Memory（GiB）, gpu, tags, cost, state,\r, ash, az1, \"=\"\"r1\"\"\", 16, 63.5, 2, a;b, 1200\r, elm, az2, r2, .5, 2048, , , , down,\r",
}

func TestSheetsAsTheyAreSaved(t *testing.T) {
	want := []model.Host{
		{Name: "ash", Zone: "az1", Labels: map[string]string{"rack": "r1"}, Tags: []string{"a", "b"}, Cost: 1200, State: model.Ready,
			Resources: model.Resources{"cpu": 16 * model.One, "memory": 127 * model.GiB / 2, "gpu": 2 * model.One}},
		{Name: "elm", Zone: "az2", Labels: map[string]string{"rack": "r2"}, Cost: 1, State: model.Down,
			Resources: model.Resources{"cpu": model.One / 2, "memory": 2048 * model.GiB}},
	}
	for name, text := range sameSheets {
		got, said := readSheet(text, "gpu")
		if diff := cmp.Diff(want, got, meaning); diff != "" || said != "" {
			t.Errorf("%s says %q (-want +got):\n%s", name, said, diff)
		}
	}
}

func TestAColumnIsALabelUnlessAUnitNeedsIt(t *testing.T) {
	hosts, said := readSheet("Name,Count,GPU,CPU (GHz),Disk (type)\nn,2,1,3.2,ssd\n")
	want := map[string]string{"gpu": "1", "cpu (ghz)": "3.2", "disk (type)": "ssd"}
	if len(hosts) != 2 || hosts[1].Name != "n-1" || !cmp.Equal(hosts[1].Labels, want) || hosts[1].Resources != nil || said != "" {
		t.Errorf("got %+v and %q", hosts, said)
	}
}

func TestAMissingValueIsNoNameAndANumberNoComment(t *testing.T) {
	hosts, said := readSheet("Asset,Name,Zone,Rack,Disk\n#17,a,n/a,#N/A,-\n# sold,b,az1,r1,1T\n")
	want := []model.Host{{Name: "a", Labels: map[string]string{"asset": "#17"}, Cost: 1, State: model.Ready}}
	if diff := cmp.Diff(want, hosts, meaning); diff != "" || said != "" {
		t.Errorf("%q (-want +got):\n%s", said, diff)
	}
}

var badSheets = map[string]string{
	"name,RAM\na,64\n":                    `2 bad-value in the column RAM, 64 has no unit, and could be MiB or GiB`,
	"name,Memory\na,1G\nb,lots\n":         `3 bad-value in the column Memory, "lots" is not an amount`,
	"name;RAM (MB)\na;1.024\n":            `2 bad-value in the column RAM (MB), "1.024" could be 1024 or 1.024`,
	"name,RAM (MB)\na,\"1,024\"\n":        `2 bad-value in the column RAM (MB), "1,024" could be`,
	"name,cpu\na,1,5\n":                   "2 bad-sheet this row has more cells than the header",
	"name,cpu\n,4\n":                      "2 bad-sheet this row has no name in the column name",
	"name,cpu\n#REF!,4\n":                 "2 bad-sheet this row has no name",
	"name,cpu\na,#N/A\n":                  `2 bad-value in the column cpu, "#N/A" is not an amount`,
	"name,note\na,\"open\nb,x\n":          "2 bad-sheet this row has a stray or unclosed quote",
	"server,cpu\na,4\n":                   "1 bad-sheet this sheet has no column of hosts' names",
	"name,cpu,Cores\na,4,4\n":             `1 duplicate-key the columns "cpu" and "Cores" both give cpu`,
	"name,cpu\na,4\na,8\n":                `3 duplicate-key this entry and the one on line 2 both make the host "a"`,
	"name,cpu\n\"a\nb\",4\n":              "2 bad-value in the column name, \"a\\nb\" has a line break",
	"name,state\na,raedy\n":               `2 bad-value in the column state, "raedy" is not ready, cordoned or down; did you mean "ready"?`,
	"name,cost\na,9.5\n":                  `2 bad-value in the column cost, "9.5" is not a whole number`,
	"name,count\na,200001\n":              "2 limit in the column count",
	"name,cpu\na,4\nTotal,4\n":            "3 not-a-host",
	"name,cpu\nEast,\na,4\n":              "2 not-a-host",
	"```\nname,rack\na,r1\n```\n":         "4 not-a-host",
	"Name,Status\na,Active\nb,Offline\n":  "3 status-column b is Offline",
	"Name,Status\na,Decommissioning\n":    "2 status-column",
	"Inventory,\nname,cpu\nName,CPU\n,\n": "2 empty-file",
}

func TestSheetMistakes(t *testing.T) {
	for text, want := range badSheets {
		if _, said := readSheet(text); !strings.HasPrefix(said, want) || strings.Count(said, "\n") != 1 {
			t.Errorf("%q gives %q, want only %q", text, said, want)
		}
	}
}

func FuzzSheet(f *testing.F) {
	for _, text := range sameSheets {
		f.Add(text)
	}
	for text := range badSheets {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var diags diag.List
		source := platform.NewSource("hosts.csv", []byte(text))
		rows := native.ReadSheet(source, []string{"gpu"}, &diags)
		if len(rows) == 0 && len(diags.Items) == 0 {
			t.Fatal("no host, and no reason")
		}
		cells := 0
		for _, row := range rows {
			if cells += 1 + len(row.Labels) + len(row.Resources); row.Name == "" || row.At.Line < 2 || row.Cost < 0 || row.Count < 0 {
				t.Fatalf("the host %+v", row)
			}
			for _, amount := range row.Resources {
				if amount < 0 {
					t.Fatalf("the host %+v", row)
				}
			}
		}
		if counted := native.CountCells(source); counted < cells {
			t.Fatalf("%d cells were counted, and %d read", counted, cells)
		}
	})
}
