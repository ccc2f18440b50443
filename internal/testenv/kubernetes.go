package testenv

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Kubernetes is a running control plane. It has no nodes, so its pods stay pending.
type Kubernetes struct {
	ControllerManager    *Process
	URL, AdminKubeconfig string

	kubectl, dir string
}

// StartKubernetes starts etcd, kube-apiserver with RBAC, and the controllers for quotas and service accounts.
func StartKubernetes(t testing.TB) *Kubernetes {
	t.Helper()
	// All programs are looked for first, so that a test that lacks one starts nothing.
	etcd := SlowProgram(t, "etcd")
	apiServer := SlowProgram(t, "kube-apiserver")
	controllerManager := SlowProgram(t, "kube-controller-manager")
	k := &Kubernetes{kubectl: SlowProgram(t, "kubectl"), dir: t.TempDir()}

	etcdURL := k.startEtcd(t, etcd)
	signingKeyFile := writeSigningKey(t)
	k.startAPIServer(t, apiServer, etcdURL, signingKeyFile)
	k.startControllerManager(t, controllerManager, signingKeyFile)
	return k
}

func (k *Kubernetes) startEtcd(t testing.TB, program string) (clientURL string) {
	clientURL = "http://" + FreeAddress()
	peerURL := "http://" + FreeAddress()
	etcd := Start(t, exec.Command(program,
		"--data-dir="+filepath.Join(k.dir, "etcd"),
		"--unsafe-no-fsync",
		"--listen-client-urls="+clientURL,
		"--advertise-client-urls="+clientURL,
		"--listen-peer-urls="+peerURL,
		"--initial-advertise-peer-urls="+peerURL,
		"--initial-cluster=default="+peerURL))
	etcd.Await(t, "ready to serve client requests")
	return clientURL
}

// writeSigningKey makes the key that signs the tokens of service accounts, and returns its path.
func writeSigningKey(t testing.TB) string {
	key := Must(rsa.GenerateKey(rand.Reader, 2048))
	block := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	return WriteFile(t, "accounts.key", string(pem.EncodeToMemory(block)))
}

const kubeconfigTemplate = `current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {token: %q}}]
`

// startAPIServer also sets URL and AdminKubeconfig.
func (k *Kubernetes) startAPIServer(t testing.TB, program, etcdURL, signingKeyFile string) {
	address := FreeAddress()
	host, port, err := net.SplitHostPort(address)
	Check(t, err)
	k.URL = "https://" + address
	adminToken := rand.Text()
	server := Start(t, exec.Command(program,
		"--etcd-servers="+etcdURL,
		"--cert-dir="+k.dir,
		"--bind-address="+host,
		"--advertise-address="+host,
		"--secure-port="+port,
		"--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.96.0.0/24",
		"--authorization-mode=RBAC",
		"--token-auth-file="+WriteFile(t, "tokens.csv", adminToken+",admin,admin,system:masters\n"),
		"--service-account-issuer="+k.URL,
		"--service-account-key-file="+signingKeyFile,
		"--service-account-signing-key-file="+signingKeyFile))
	server.Await(t, "Serving securely")
	kubeconfig := fmt.Sprintf(kubeconfigTemplate, k.URL, k.certificateFile(), adminToken)
	k.AdminKubeconfig = WriteFile(t, "kubeconfig", kubeconfig)
	k.Await(t, "ok", "get", "--raw=/readyz")
}

// certificateFile is where the API server puts the certificate that it makes for itself.
func (k *Kubernetes) certificateFile() string { return filepath.Join(k.dir, "apiserver.crt") }

func (k *Kubernetes) startControllerManager(t testing.TB, program, signingKeyFile string) {
	k.ControllerManager = Start(t, exec.Command(program,
		"--kubeconfig="+k.AdminKubeconfig,
		"--secure-port=0",
		"--leader-elect=false",
		"--controllers=resourcequota,serviceaccount,serviceaccount-token",
		"--service-account-private-key-file="+signingKeyFile,
		"--root-ca-file="+k.certificateFile(),
		"--flex-volume-plugin-dir="+k.dir))
	k.Await(t, "serviceaccount/default\n", "get", "serviceaccount", "default", "--output=name")
}

// TryKubectl runs kubectl as the cluster's administrator, and returns its standard output.
func (k *Kubernetes) TryKubectl(stdin string, args ...string) (string, error) {
	asAdmin := []string{"--kubeconfig=" + k.AdminKubeconfig, "--cache-dir=" + filepath.Join(k.dir, "cache")}
	cmd := exec.Command(k.kubectl, append(asAdmin, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), err
}

// Kubectl is TryKubectl for a command that must succeed.
func (k *Kubernetes) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	out, err := k.TryKubectl("", args...)
	Check(t, err)
	return out
}

// Await runs kubectl until it prints exactly want.
func (k *Kubernetes) Await(t testing.TB, want string, args ...string) {
	t.Helper()
	Eventually(t, func() error {
		got, err := k.TryKubectl("", args...)
		if err == nil && got != want {
			return fmt.Errorf("kubectl %s printed %q, not %q", strings.Join(args, " "), got, want)
		}
		return err
	})
}
