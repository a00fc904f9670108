package controlplane

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// Refusal is the API server's no.
type Refusal struct {
	Code    int
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// unless drops a refusal with that code.
func unless(code int, err error) error {
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Code == code {
		return nil
	}
	return err
}

// call sends YAML as it is, and anything else as JSON.
func (c *Cluster) call(method, path string, body, reply any) error {
	data, isYAML := body.([]byte)
	media := "application/yaml"
	if !isYAML && body != nil {
		data, _ = json.Marshal(body) // only maps of text
		media = "application/json"
	}
	if method == http.MethodPatch {
		media = "application/merge-patch+json"
	}
	request, err := http.NewRequestWithContext(c.ctx, method, c.server+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {media}}
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if data, err = io.ReadAll(response.Body); err != nil {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		refusal := &Refusal{response.StatusCode, string(data)}
		_ = json.Unmarshal(data, refusal) // or else the whole text stands
		return fmt.Errorf("%s %s: %w", method, path, refusal)
	}
	if reply == nil {
		return nil
	}
	return json.Unmarshal(data, reply)
}

// kinds are those that are sent, in this order. No webhook or API service is, so the server calls nothing.
var kinds = strings.Fields(`Namespace PriorityClass RuntimeClass PersistentVolume Node
	LimitRange PersistentVolumeClaim PodDisruptionBudget Pod DaemonSet StatefulSet Deployment ReplicaSet ReplicationController Job CronJob`)

func isNamespaced(kind string) bool { return slices.Index(kinds, kind) > slices.Index(kinds, "Node") }

type object struct {
	yamlnode.Tree
	apiVersion, kind string
}

func (o object) namespace() string { return cmp.Or(o.Get("metadata", "namespace").Text(), "default") }

// collection is the path that the object is posted to.
func (o object) collection() string {
	path := "/api/" + o.apiVersion
	if strings.Contains(o.apiVersion, "/") {
		path = "/apis/" + o.apiVersion
	}
	if isNamespaced(o.kind) {
		path += "/namespaces/" + o.namespace()
	}
	return path + "/" + strings.Replace(strings.ToLower(o.kind)+"s", "sss", "sses", 1)
}

func parse(text string) (objects []object, err error) {
	source := platform.NewSource("manifests", []byte(text))
	if source.Syntax != nil {
		return nil, errors.New(source.Syntax.Text)
	}
	var unpack func(o object)
	unpack = func(o object) {
		o.apiVersion, o.kind = cmp.Or(o.Get("apiVersion").Text(), o.apiVersion), cmp.Or(o.Get("kind").Text(), o.kind)
		for _, item := range o.Get("items").Items() {
			unpack(object{item, o.apiVersion, strings.TrimSuffix(o.kind, "List")})
		}
		// A misspelt workload is sent too, for the server to refuse.
		if slices.Contains(kinds, o.kind) || o.apiVersion == "apps/v1" && !o.Get("items").Exists() {
			objects = append(objects, o)
		}
	}
	for _, document := range source.Docs {
		unpack(object{Tree: yamlnode.Tree{Node: document}})
	}
	slices.SortStableFunc(objects, func(a, b object) int { return slices.Index(kinds, a.kind) - slices.Index(kinds, b.kind) })
	return objects, nil
}

// Apply makes or replaces the objects of some YAML that bear on placement. As under kubectl, an unknown field is refused.
func (c *Cluster) Apply(text string) error {
	objects, err := parse(text)
	for _, o := range objects {
		if err := c.apply(o); err != nil {
			return err
		}
	}
	return err
}

func (c *Cluster) apply(o object) error {
	const strictly = "?fieldValidation=Strict"
	if name := o.namespace(); isNamespaced(o.kind) && !c.namespaces[name] {
		c.namespaces[name] = true
		if err := c.call(http.MethodPost, "/api/v1/namespaces", fields{"metadata": fields{"name": name}}, nil); unless(http.StatusConflict, err) != nil {
			return err
		}
	}
	data, err := yamlnode.Encode(o.With(o.Field("metadata").Without("resourceVersion", "uid", "managedFields")).Render())
	if err != nil {
		return err
	}
	var made Pod // for its name, which the server may choose
	if err = c.call(http.MethodPost, o.collection()+strictly, data, &made); err != nil && unless(http.StatusConflict, err) == nil {
		return c.call(http.MethodPut, o.collection()+"/"+o.Get("metadata", "name").Text()+strictly, data, nil)
	}
	if err == nil && o.kind != "Namespace" { // no controller would finish deleting one
		c.made = append(c.made, o.collection()+"/"+made.Metadata.Name)
	}
	return err
}

type fields = map[string]any

var atOnce = fields{"gracePeriodSeconds": 0, "propagationPolicy": "Background"}

// Clear stops the scheduler, and deletes all but the namespaces.
func (c *Cluster) Clear() error {
	c.stopScheduler()
	for _, path := range slices.Backward(c.made) {
		if err := c.call(http.MethodDelete, path, atOnce, nil); unless(http.StatusNotFound, err) != nil {
			return err
		}
	}
	c.made = nil
	// A controller may be about to make one more, so it takes several looks to be sure.
	const looks = 4
	clean := 0
	return c.poll("the pods to go", func() (bool, error) {
		var errs []error
		for namespace := range c.namespaces {
			for _, path := range []string{"/apis/apps/v1/namespaces/%s/replicasets", "/apis/apps/v1/namespaces/%s/controllerrevisions", "/api/v1/namespaces/%s/persistentvolumeclaims"} {
				errs = append(errs, c.call(http.MethodDelete, fmt.Sprintf(path, namespace), atOnce, nil))
			}
		}
		pods, err := c.Pods()
		for _, p := range pods {
			if len(p.Metadata.Finalizers) > 0 {
				errs = append(errs, unless(http.StatusNotFound, c.call(http.MethodPatch, p.path(), fields{"metadata": fields{"finalizers": nil}}, nil)))
			}
			errs = append(errs, unless(http.StatusNotFound, c.call(http.MethodDelete, p.path(), atOnce, nil)))
		}
		if clean++; len(pods) > 0 {
			clean = 0
		}
		return clean == looks, errors.Join(append(errs, err)...)
	})
}

// Dump gives the lists at some paths, as a stream of the server's own JSON.
func (c *Cluster) Dump(paths ...string) (text string, err error) {
	for _, path := range paths {
		var list json.RawMessage
		if err := c.call(http.MethodGet, path, nil, &list); err != nil {
			return "", err
		}
		text += "---\n" + string(list) + "\n"
	}
	return text, nil
}
