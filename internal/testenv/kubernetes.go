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
	etcd, server, manager := Program(t, "etcd"), Program(t, "kube-apiserver"), Program(t, "kube-controller-manager")
	k := &Kubernetes{kubectl: Program(t, "kubectl"), dir: t.TempDir()}

	store, peer := "http://"+FreeAddress(), "http://"+FreeAddress()
	Start(t, exec.Command(etcd, "--data-dir="+filepath.Join(k.dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
	)).Await(t, "ready to serve client requests")

	address, token := FreeAddress(), rand.Text()
	host, port, err := net.SplitHostPort(address)
	Check(t, err)
	key := WriteFile(t, "accounts.key", string(pem.EncodeToMemory(&pem.Block{
		Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(Must(rsa.GenerateKey(rand.Reader, 2048))),
	})))
	k.URL = "https://" + address
	authority := filepath.Join(k.dir, "apiserver.crt")
	Start(t, exec.Command(server, "--etcd-servers="+store, "--cert-dir="+k.dir,
		"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port, "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.96.0.0/24", "--authorization-mode=RBAC",
		"--token-auth-file="+WriteFile(t, "tokens.csv", token+",admin,admin,system:masters\n"),
		"--service-account-issuer="+k.URL, "--service-account-key-file="+key, "--service-account-signing-key-file="+key,
	)).Await(t, "Serving securely")
	k.AdminKubeconfig = WriteFile(t, "kubeconfig", fmt.Sprintf(`current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {token: %q}}]
`, k.URL, authority, token))
	k.Await(t, "ok", "get", "--raw=/readyz")

	k.ControllerManager = Start(t, exec.Command(manager, "--kubeconfig="+k.AdminKubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=resourcequota,serviceaccount,serviceaccount-token", "--service-account-private-key-file="+key,
		"--root-ca-file="+authority, "--flex-volume-plugin-dir="+k.dir))
	k.Await(t, "serviceaccount/default\n", "get", "serviceaccount", "default", "--output=name")
	return k
}

// TryKubectl runs kubectl as the cluster's administrator, and returns its standard output.
func (k *Kubernetes) TryKubectl(stdin string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(k.kubectl, append([]string{"--kubeconfig=" + k.AdminKubeconfig, "--cache-dir=" + filepath.Join(k.dir, "cache")}, args...)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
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
