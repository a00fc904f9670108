// Package controlplane runs etcd, kube-apiserver, kube-controller-manager and kube-scheduler
// on loopback, for tests and benchmarks. It reads no kubeconfig of the user's.
package controlplane

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Variable is the environment variable that names the folder with the four programs.
const Variable = "KUBERNETES_BIN"

// patience is how long anything may take on a busy machine.
const patience = 3 * time.Minute

// Cluster is a control plane with no kubelets. One serves many cases, with [Cluster.Clear] between them.
type Cluster struct {
	// NeverReady leaves bound pods as they are, which saves a request for each.
	NeverReady    bool
	ctx           context.Context
	bin, folder   string
	server, token string
	client        *http.Client
	programs      []*program
	scheduler     *program
	extender      *http.Server
	made          []string // the paths of the objects
	namespaces    map[string]bool
}

type program struct {
	*exec.Cmd
	log   string
	ended chan struct{}
}

// Start gives a cluster with no nodes, whose scheduler has yet to start.
func Start(ctx context.Context, bin string) (*Cluster, error) {
	bin, binErr := filepath.Abs(bin)
	folder, err := os.MkdirTemp("", "berth-control-plane-")
	if err := errors.Join(binErr, err); err != nil {
		return nil, err
	}
	c := &Cluster{ctx: ctx, bin: bin, folder: folder, token: rand.Text(), namespaces: map[string]bool{}}
	if err := c.boot(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close ends the programs and removes their files.
func (c *Cluster) Close() {
	c.stopScheduler()
	for _, p := range c.programs {
		p.stop()
	}
	if c.extender != nil {
		c.extender.Close()
	}
	os.RemoveAll(c.folder)
}

func (c *Cluster) boot() error {
	var ports [4]net.Listener // held together, so that they differ
	for i := range ports {
		var err error
		if ports[i], err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return err
		}
	}
	c.extender = &http.Server{Handler: http.HandlerFunc(filterByTarget)}
	go c.extender.Serve(ports[3]) //nolint:errcheck // it ends with Close
	url := func(i int) string { return "http://" + ports[i].Addr().String() }
	c.server = "https://" + ports[2].Addr().String()
	if err := errors.Join(ports[0].Close(), ports[1].Close(), ports[2].Close(), c.writeKeys(), c.writeSettings(url(3))); err != nil {
		return err
	}
	if err := c.keep("etcd", fmt.Sprintf(`--data-dir db --unsafe-no-fsync --listen-client-urls %[1]s --advertise-client-urls %[1]s
		--listen-peer-urls %[2]s --initial-advertise-peer-urls %[2]s --initial-cluster default=%[2]s`, url(0), url(1))); err != nil {
		return err
	}
	// The plugins left out wait for controllers and kubelets that do not run here.
	if err := c.keep("kube-apiserver", fmt.Sprintf(`--etcd-servers %s --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port %d
		--endpoint-reconciler-type none --tls-cert-file cert.pem --tls-private-key-file key.pem --token-auth-file tokens.csv --anonymous-auth=false
		--service-account-key-file key.pem --service-account-signing-key-file key.pem --service-account-issuer %s --service-cluster-ip-range 10.0.0.0/24
		--allow-privileged --enable-priority-and-fairness=false
		--disable-admission-plugins ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection`,
		url(0), ports[2].Addr().(*net.TCPAddr).Port, c.server)); err != nil {
		return err
	}
	if err := c.poll("the API server to start", func() (bool, error) {
		return c.call(http.MethodGet, "/readyz", nil, nil) == nil && c.call(http.MethodGet, "/api/v1/namespaces/default", nil, nil) == nil, nil
	}); err != nil {
		return err
	}
	return c.keep("kube-controller-manager", `--kubeconfig kubeconfig --secure-port 0 --leader-elect=false --kube-api-qps 1000 --kube-api-burst 1000
		--flex-volume-plugin-dir flex --pvclaimbinder-sync-period 1s
		--controllers deployment,replicaset,replicationcontroller,statefulset,daemonset,job,disruption,persistentvolume-binder`)
}

func (c *Cluster) write(name string, data []byte) error {
	return os.WriteFile(filepath.Join(c.folder, name), data, 0o600)
}

// writeKeys makes the server's certificate, which is the only one that the client trusts.
func (c *Cluster) writeKeys() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour)}
	public, publicErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, privateErr := x509.MarshalECPrivateKey(key)
	certificate, trusted := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public}), x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}, Timeout: patience}
	return errors.Join(publicErr, privateErr, c.write("cert.pem", certificate),
		c.write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private})))
}

const kubeconfig = `apiVersion: v1
kind: Config
current-context: local
clusters: [{name: local, cluster: {server: %q, certificate-authority: cert.pem}}]
users: [{name: admin, user: {token: %q}}]
contexts: [{name: local, context: {cluster: local, user: admin}}]
`

// Preemption is off, since berth plans for every pod to run.
const schedulerSettings = `apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection: {leaderElect: false}
clientConnection: {kubeconfig: kubeconfig, qps: 1000, burst: 1000}
podMaxBackoffSeconds: 1
profiles: [{plugins: {postFilter: {disabled: [{name: DefaultPreemption}]}}}]
`

func (c *Cluster) writeSettings(extender string) error {
	return errors.Join(c.write("tokens.csv", []byte(c.token+",admin,1,system:masters\n")),
		c.write("kubeconfig", fmt.Appendf(nil, kubeconfig, c.server, c.token)),
		c.write("free.yaml", []byte(schedulerSettings)),
		c.write("steered.yaml", fmt.Appendf(nil, schedulerSettings+"extenders: [{urlPrefix: %q, filterVerb: filter, nodeCacheCapable: true}]\n", extender)))
}

// targetAnnotation names the only node that the extender lets a pod have.
const targetAnnotation = "berth.test/node"

// filterByTarget is the extender. Unlike a node affinity, it leaves a spread all its domains.
func filterByTarget(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Pod       Pod
		NodeNames []string
	}
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	passed := []string{}
	for _, name := range asked.NodeNames {
		if name == asked.Pod.Metadata.Annotations[targetAnnotation] {
			passed = append(passed, name)
		}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"NodeNames": passed}) // the scheduler reports a broken reply
}

// Schedule starts the scheduler, which reads the whole cluster before it binds any pod.
// Steered, it binds a pod only where [Cluster.Send] says, and only if its filters agree.
func (c *Cluster) Schedule(steered bool) (err error) {
	settings := "free.yaml"
	if steered {
		settings = "steered.yaml"
	}
	c.stopScheduler()
	c.scheduler, err = c.run("kube-scheduler", "--secure-port 0 --config "+settings)
	return err
}

func (c *Cluster) stopScheduler() {
	if c.scheduler != nil {
		c.scheduler.stop()
		c.scheduler = nil
	}
}

func (c *Cluster) keep(name, flags string) error {
	p, err := c.run(name, flags)
	if err == nil {
		c.programs = append(c.programs, p)
	}
	return err
}

func (c *Cluster) run(name, flags string) (*program, error) {
	p := &program{exec.CommandContext(c.ctx, filepath.Join(c.bin, name), strings.Fields(flags)...), filepath.Join(c.folder, name+".log"), make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// With no environment, it finds no other cluster and no proxy.
	p.Dir, p.Env, p.Stdout, p.Stderr = c.folder, []string{"HOME=" + c.folder}, log, log
	if err := p.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.Wait() // poll reports an end that was not asked for
		close(p.ended)
	}()
	return p, nil
}

func (p *program) stop() {
	_ = p.Process.Kill() // it may have ended
	<-p.ended
}

// poll asks until the answer is yes, a program ends, or patience runs out.
func (c *Cluster) poll(what string, done func() (bool, error)) error {
	for start := time.Now(); time.Since(start) < patience; {
		for _, p := range append([]*program{c.scheduler}, c.programs...) {
			if p == nil {
				continue
			}
			select {
			case <-p.ended:
				log, _ := os.ReadFile(p.log)
				return fmt.Errorf("%s has ended: %s", p.Path, log[max(0, len(log)-500):])
			default:
			}
		}
		asked := time.Now()
		if yes, err := done(); yes || err != nil {
			return err
		}
		time.Sleep(30*time.Millisecond + min(2*time.Since(asked), time.Second)) // a long list must not starve the scheduler
	}
	return fmt.Errorf("waited %v for %s", patience, what)
}
