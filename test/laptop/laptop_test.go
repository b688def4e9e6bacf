// Package laptop_test runs the dev cluster's Docker driver against stand-ins for each kind of Docker. They answer as
// Docker's and kind's documents say.
package laptop_test

import (
	"fmt"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"

	"reins.dev/reins/test/harness"
)

// standIns has the programs that the driver calls. Like Ubuntu's docker.io, this Docker has no buildx.
const standIns = `
uname() { echo "$SYSTEM"; }
ip() { case "$*" in *route*) echo "default via 192.168.1.1 dev wlan0 proto dhcp" ;; esac; }
xargs() { echo "3: $(cat)    inet 192.168.1.20/24 brd 192.168.1.255"; }
go() { echo "go $*" >&2; }
docker() {
  case "$*" in
    *SecurityOptions*) echo "[name=seccomp $SECURITY]" ;;
    *OperatingSystem*) echo "$DOCKER" ;;
    *CgroupVersion*) echo "$CGROUPS" ;;
    *host.docker.internal*) echo "192.168.65.254 STREAM host.docker.internal" ;;
    *Gateway*) echo 172.18.0.1 ;;
    build*)
      if [[ $* == *--provenance* ]] || grep -E -- '--mount|BUILDPLATFORM' "${!#}/Dockerfile"; then return 1; fi
      grep -q "AS toolbox" "${!#}/Dockerfile" && echo sha256:0123456789abcdef0123 ;;
  esac
}
`

func TestTheDockerDriver(t *testing.T) {
	for _, tc := range []struct{ name, host, command, want string }{
		{"Docker Desktop on a Mac", "SYSTEM=Darwin DOCKER='Docker Desktop'", "addresses", "HOST_IP=192.168.65.254\nLISTEN_IP=127.0.0.1\nFORWARD_PORTS=true"},
		{"Docker Desktop under WSL2", "DOCKER='Docker Desktop'", "addresses", "HOST_IP=192.168.65.254\nLISTEN_IP=127.0.0.1"},
		{"docker.io", "", "addresses", "HOST_IP=172.18.0.1\nLISTEN_IP=172.18.0.1\nFORWARD_PORTS=true\nPEER_IP=\n"},
		{"docker.io builds an image", "", "image toolbox", "reins.invalid/toolbox:0123456789abcdef\n"},
		{"rootless", "SECURITY=name=rootless", "check_host; addresses", "HOST_IP=192.168.1.20\nLISTEN_IP=192.168.1.20\nFORWARD_PORTS=true\nPEER_IP=192.168.1.20"},
		{"rootless with no delegation", "SECURITY=name=rootless CGROUPS='2 false true true'", "check_host", "error: rootless Docker needs cgroup v2"},
		{"the Kubernetes that we test", "", `create; grep ^KUBERNETES= "$ROOT/hack/tools" | sed 's/.*=/v/' | grep -Ff - <(echo $NODE_IMAGE) && echo same`, "same\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			command := exec.Command("bash", "-c", fmt.Sprintf(`. hack/lib.sh; STATE=state SYSTEM=Linux DOCKER=Ubuntu SECURITY= CGROUPS='2 true true true' %s
				%s
				. hack/cluster/kind.sh; %s`, tc.host, standIns, tc.command))
			command.Dir = harness.Path()
			out, _ := command.CombinedOutput()
			NewWithT(t).Expect(string(out)).To(ContainSubstring(tc.want))
		})
	}
}
