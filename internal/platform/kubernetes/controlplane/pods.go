package controlplane

import (
	"errors"
	"net/http"
	"slices"
	"time"
)

// Pod is what tests look at in one.
type Pod struct {
	Metadata struct {
		Name, Namespace, DeletionTimestamp string
		Labels, Annotations                map[string]string
		Finalizers                         []string
	}
	Spec struct {
		NodeName, SchedulerName string
		Affinity                struct {
			NodeAffinity struct {
				Required struct {
					NodeSelectorTerms []struct{ MatchFields []struct{ Values []string } }
				} `json:"requiredDuringSchedulingIgnoredDuringExecution"`
			}
		}
	}
	Status struct {
		Phase      string
		Conditions []struct{ Type, Message string }
	}
}

func (p *Pod) path() string {
	return "/api/v1/namespaces/" + p.Metadata.Namespace + "/pods/" + p.Metadata.Name
}

// Pods lists them all.
func (c *Cluster) Pods() ([]*Pod, error) {
	var list struct{ Items []*Pod }
	err := c.call(http.MethodGet, "/api/v1/pods", nil, &list)
	return list.Items, err
}

// Bound counts the pods that have a node.
func Bound(pods []*Pod) (count int) {
	for _, p := range pods {
		if p.Spec.NodeName != "" {
			count++
		}
	}
	return count
}

// Await plays the kubelets until the pods are as wanted.
func (c *Cluster) Await(what string, wanted func([]*Pod) bool) (pods []*Pod, err error) {
	err = c.poll(what, func() (bool, error) {
		if pods, err = c.Pods(); err != nil {
			return false, err
		}
		var errs []error
		for _, p := range pods {
			errs = append(errs, unless(http.StatusNotFound, c.playKubelet(p)))
		}
		return wanted(pods), errors.Join(errs...)
	})
	return pods, err
}

// playKubelet has a bound pod start, or stop, at once.
func (c *Cluster) playKubelet(p *Pod) error {
	switch {
	case p.Spec.NodeName == "" || c.NeverReady:
	case p.Metadata.DeletionTimestamp != "":
		return c.call(http.MethodDelete, p.path(), atOnce, nil)
	case p.Status.Phase == "Pending":
		ready := fields{"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}
		return c.call(http.MethodPatch, p.path()+"/status", fields{"status": fields{"phase": "Running", "conditions": []fields{ready}}}, nil)
	}
	return nil
}

// Settle is [Cluster.Await], but also ends once the scheduler, if it runs, has tried every
// pod, and none has changed for longer than it waits between tries.
func (c *Cluster) Settle(wanted func([]*Pod) bool) ([]*Pod, error) {
	const quiet = 2500 * time.Millisecond
	var before []string
	since := time.Now()
	return c.Await("the cluster to settle", func(pods []*Pod) bool {
		var state []string
		untried := false
		for _, p := range pods {
			state = append(state, p.Metadata.Name, p.Spec.NodeName, p.Status.Phase, p.Metadata.DeletionTimestamp)
			untried = untried || c.scheduler != nil && p.Spec.SchedulerName == "default-scheduler" && len(p.Status.Conditions) == 0
		}
		if untried || !slices.Equal(state, before) {
			before, since = state, time.Now()
		}
		return wanted(pods) || time.Since(since) > quiet
	})
}

// Send lifts a pod's gates, and has a steered scheduler consider only one node for it.
func (c *Cluster) Send(p *Pod, node string) error {
	return c.call(http.MethodPatch, p.path(), fields{"spec": fields{"schedulingGates": nil}, "metadata": fields{"annotations": fields{targetAnnotation: node}}}, nil)
}

// Bind puts a pod on a node, past the scheduler.
func (c *Cluster) Bind(p *Pod, node string) error {
	if err := c.Send(p, node); err != nil {
		return err
	}
	return c.call(http.MethodPost, p.path()+"/binding", fields{"metadata": fields{"name": p.Metadata.Name}, "target": fields{"name": node}}, nil)
}

// Evict asks as kubectl drain does, and so is refused where a budget says no.
func (c *Cluster) Evict(namespace, name string) error {
	return c.call(http.MethodPost, "/api/v1/namespaces/"+namespace+"/pods/"+name+"/eviction",
		fields{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": fields{"name": name, "namespace": namespace}}, nil)
}

// Cordon closes a node, and gives it the taint that follows in place of any others.
func (c *Cluster) Cordon(node string) error {
	taint := fields{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
	return c.call(http.MethodPatch, "/api/v1/nodes/"+node, fields{"spec": fields{"unschedulable": true, "taints": []fields{taint}}}, nil)
}
