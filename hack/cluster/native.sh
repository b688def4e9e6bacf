# shellcheck shell=bash
# The driver of hack/devcluster for Linux hosts with no Docker and no image registry: a real one-node
# Kubernetes in its own network, mount, PID and cgroup namespaces, with no route off the machine.
# This file is the host's side; hack/cluster/node runs inside.

export NODE=node
LINK=reins0
export HOST_IP=10.213.0.1 NODE_IP=10.213.0.2 POD_CIDR=10.214.0.0/16 SERVICE_CIDR=10.215.0.0/16 STATE

pid() { cat "$STATE/pid"; }
is_running() { [ -s "$STATE/pid" ] && grep -qaF "$STATE/node" "/proc/$(pid)/cmdline" 2>/dev/null; }
host_ip() { echo "$HOST_IP"; }

check_host() {
  local missing=()
  [ "$(uname)" = Linux ] || missing+=(Linux)
  [ "$EUID" = 0 ] || missing+=(root)
  [ -d /sys/fs/cgroup/memory ] || missing+=("cgroup v1")
  [ ${#missing[@]} -gt 0 ] || unshare --net --mount --pid --fork true 2>/dev/null || missing+=("the right to create namespaces")
  [ ${#missing[@]} = 0 ] ||
    die "Docker does not answer, so kind cannot run. Start Docker, or provide what a cluster without it lacks here: $(printf '[%s] ' "${missing[@]}")"
  "$ROOT/hack/tools" node
  check_addresses
}

check_addresses() {
  local holder
  holder=$(for range in "$HOST_IP/24" "$POD_CIDR" "$SERVICE_CIDR"; do ip -o route show root "$range"; done | sed -n '1s/ *$//p')
  [ -z "$holder" ] || die "another cluster or network holds the addresses that this one needs ($holder): stop it first"
}

write_config() {
  mkdir -p "$STATE"/{logs,cni,pki,pids}
  # The cluster outlives the checkout that started it.
  cp "$ROOT/hack/cluster/node" "$STATE/"
  mkdir "$STATE/bin"
  cp -P "$ROOT"/bin/{cni,coredns,etcd,runc,kubectl,kubelet,kube-{apiserver,controller-manager,scheduler,proxy}} "$STATE/bin/"

  local kubeadm=(--cert-dir "$STATE/pki" --kubernetes-version "$(kubeadm version -o short)" --apiserver-advertise-address "$NODE_IP")
  {
    kubeadm init phase certs all "${kubeadm[@]}" --service-cidr "$SERVICE_CIDR" &&
      kubeadm init phase kubeconfig super-admin "${kubeadm[@]}" --kubeconfig-dir "$STATE"
  } >"$STATE/logs/kubeadm" 2>&1 || die "$(cat "$STATE/logs/kubeadm")"
  mv "$STATE/super-admin.conf" "$KUBECONFIG"

  cat >"$STATE/cni/10-bridge.conflist" <<CONF
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0", "isGateway": true,
 "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "$POD_CIDR", "routes": [{"dst": "0.0.0.0/0"}]}}]}
CONF
  cat >"$STATE/containerd.toml" <<CONF
version = 2
root = "$STATE/containerd"
[grpc]
address = "$STATE/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "reins.invalid/pause:1"
restrict_oom_score_adj = true # the host may withhold CAP_SYS_RESOURCE
disable_hugetlb_controller = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "$STATE/bin/cni"
conf_dir = "$STATE/cni"
CONF
  cat >"$STATE/kubelet.yaml" <<CONF
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$STATE/containerd.sock
cgroupDriver: cgroupfs
failSwapOn: false
failCgroupV1: false
maxPods: 250
oomScoreAdj: 0
resolvConf: ""
clusterDomain: cluster.local
clusterDNS: [$NODE_IP]
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 0%, imagefs.available: 0%}
featureGates: {KubeletInUserNamespace: true} # tolerate sysctls and rlimits that cannot be set
authentication: {x509: {clientCAFile: $STATE/pki/ca.crt}}
CONF
  cat >"$STATE/Corefile" <<CONF
cluster.local in-addr.arpa {
  bind $NODE_IP
  kubernetes cluster.local in-addr.arpa {
    kubeconfig $KUBECONFIG
    pods insecure
  }
}
. {
  bind $NODE_IP
  template ANY ANY {
    rcode NXDOMAIN
  }
}
CONF
  # Nested under the caller's cgroups, so that the caller's limits cover the cluster.
  awk -F: '$2 != "" { sub("name=", "", $2); sub("/$", "", $3); print "/sys/fs/cgroup/" $2 $3 "/reins" }' \
    /proc/self/cgroup >"$STATE/cgroups"
}

has_own_network() { is_running && [ "$(readlink "/proc/$(pid)/ns/net")" != "$(readlink /proc/self/ns/net)" ]; }

create() {
  write_config
  detach "$STATE/logs/node" "$STATE/node"
  wait_for "the node's namespaces" has_own_network
  ip link add $LINK type veth peer name eth0 netns "$(pid)"
  cat /sys/class/net/$LINK/ifindex >"$STATE/ifindex"
  ip addr add "$HOST_IP/30" dev $LINK
  ip link set $LINK up
  ip route add "$POD_CIDR" via "$NODE_IP"
  ip route add "$SERVICE_CIDR" via "$NODE_IP"
  wait_for containerd ctr version
  load_as busybox docker.io/library/busybox:1.35 >/dev/null
  load_as pause reins.invalid/pause:1 >/dev/null
}

destroy() {
  if is_running; then kill -KILL "$(pid)"; fi
  if [ -f "$STATE/cgroups" ]; then
    while read -r dir; do
      [ ! -d "$dir" ] || wait_for "the removal of $dir" find "$dir" -depth -type d -exec rmdir {} +
    done <"$STATE/cgroups"
  fi
  # The kernel removes the link some time after the node ends. One with another index is not ours.
  if [ -s "$STATE/ifindex" ] && [ "$(cat "$STATE/ifindex")" = "$(cat /sys/class/net/$LINK/ifindex 2>/dev/null)" ]; then ip link del $LINK 2>/dev/null || true; fi
}

ctr() { command ctr --address "$STATE/containerd.sock" --namespace k8s.io "$@"; }
load() { ctr images import "$1" >/dev/null; }

# Debian 12 builds busybox without wget's timeout, so wget -T crashes. Debian 13's is the released image's version.
link_busybox() {
  local dir=$CACHE/tools/busybox-trixie
  [[ $(busybox wget --help 2>&1) != *'-T SEC'* ]] || return 0
  [ -x "$dir/usr/bin/busybox" ] || (
    lock busybox
    say "Installing busybox from Debian 13"
    mkdir -p "$dir/lists/partial" && cd "$dir" || exit
    echo 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian trixie main' >sources.list
    local apt=(apt-get -qq -o APT::Sandbox::User=root -o "Dir::Etc::SourceList=$dir/sources.list" -o Dir::Etc::SourceParts=-
      -o "Dir::State::Lists=$dir/lists" -o "Dir::Cache=$dir")
    { "${apt[@]}" update && "${apt[@]}" download busybox-static && dpkg -x busybox-static_*.deb .; } >&2 ||
      die "this machine's busybox has no wget -T: put a static one that has it on the PATH"
  )
  ln -sf "$dir/usr/bin/busybox" "$ROOT/bin/"
}

# load_as NAME ALIAS loads an image unless the node has it, and prints its reference, which is tagged by content.
load_as() {
  local ref
  link_busybox
  go -C "$ROOT" build -o bin/image ./hack/image
  ref=$("$ROOT/bin/image" -dir "$ROOT/bin/images" "$1")
  [ -n "$(ctr images list --quiet "name==$ref")" ] || load "$ROOT/bin/images/$1.tar"
  ctr images tag --force "$ref" "$2" >/dev/null
  echo "$ref"
}

image() {
  local programs=(./cmd/manager ./cmd/reins-slack)
  [ "$1" = manager ] || programs=(./cmd/reins-step ./cmd/reins-tool ./cmd/reins-git)
  go -C "$ROOT" build -tags grpcnotrace -ldflags '-s -w' -o bin/images/ "${programs[@]}"
  load_as "$1" "reins.invalid/$1:$(chart_version)"
}

kill_part() {
  local old
  old=$(cat "$STATE/pids/$1")
  nsenter --pid="/proc/$(pid)/ns/pid_for_children" bash -c "kill -KILL $old"
  wait_for "a new $1" grep -vx "$old" "$STATE/pids/$1"
}
