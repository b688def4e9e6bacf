package kube

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

// CheckPrivilege refuses a change that would give pods more than they have, unless the Tool allows it.
func CheckPrivilege(before, after *unstructured.Unstructured) error {
	gained := escalations(podTemplateOf(before), podTemplateOf(after))
	if len(gained) == 0 || os.Getenv("ALLOW_MORE_PRIVILEGE") == "true" {
		return nil
	}
	return fmt.Errorf("refused: the pods would gain %s. This Tool gives no pod another service account, a further Secret or more privilege; "+
		"say what is needed, so that a person can make that change", strings.Join(gained, "; "))
}

// escalations lists what pods of the second template may do or read, and pods of the first may not.
func escalations(before, after corev1.PodTemplateSpec) []string {
	gained := without(podPowers(after.Spec), podPowers(before.Spec))
	had := diagnosis.NeedsOf(&before.Spec)
	for _, n := range diagnosis.NeedsOf(&after.Spec) {
		if n.Kind == "Secret" && !slices.ContainsFunc(had, func(old diagnosis.Need) bool {
			return old.Kind == n.Kind && old.Name == n.Name && (old.Key == "" || old.Key == n.Key)
		}) {
			gained = append(gained, needName(n))
		}
	}
	old := slices.Concat(before.Spec.InitContainers, before.Spec.Containers)
	for _, container := range slices.Concat(after.Spec.InitContainers, after.Spec.Containers) {
		// A new container may have only what each of the others has.
		peers := old
		if i := slices.IndexFunc(old, func(c corev1.Container) bool { return c.Name == container.Name }); i >= 0 {
			peers = old[i : i+1]
		}
		powers := containerPowers(after, container)
		for _, peer := range peers {
			more := without(powers, containerPowers(before, peer))
			for _, capability := range without(droppedBy(peer), droppedBy(container)) {
				if !slices.Contains(droppedBy(container), "ALL") {
					more = append(more, "the capabilities that were dropped ("+capability+")")
				}
			}
			for _, power := range more {
				gained = append(gained, power+" in container "+container.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(gained)))
}

func needName(n diagnosis.Need) string {
	if n.Key == "" {
		return n.Kind + " " + plainKey(n.Name)
	}
	return fmt.Sprintf("the key %s of %s %s", plainKey(n.Key), n.Kind, plainKey(n.Name))
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

type powers []string

func (p *powers) addIf(has bool, power string) {
	if has {
		*p = append(*p, power)
	}
}

func podPowers(spec corev1.PodSpec) powers {
	p := powers{"the service account " + cmp.Or(spec.ServiceAccountName, "default"), "the runtime class " + ptr.Deref(spec.RuntimeClassName, "(default)")}
	p.addIf(ptr.Deref(spec.AutomountServiceAccountToken, true), "its service account's token")
	// Unset leaves the choice to the service account, which may withhold its token.
	p.addIf(ptr.Deref(spec.AutomountServiceAccountToken, false), "its service account's token, whatever the account says")
	p.addIf(spec.HostNetwork, "the node's network")
	p.addIf(spec.HostPID, "the node's processes")
	p.addIf(spec.HostIPC, "the node's IPC")
	p.addIf(ptr.Deref(spec.HostUsers, true), "the node's user namespace")
	p.addIf(ptr.Deref(spec.ShareProcessNamespace, false), "a process namespace that its containers share")
	p.addIf(strings.HasPrefix(spec.PriorityClassName, "system-"), "the priority "+spec.PriorityClassName)
	for _, secret := range spec.ImagePullSecrets {
		p = append(p, "the pull Secret "+plainKey(secret.Name))
	}
	security := ptr.Deref(spec.SecurityContext, corev1.PodSecurityContext{})
	for _, sysctl := range security.Sysctls {
		p = append(p, "the sysctl "+sysctl.Name)
	}
	p.addIf(slices.Contains(security.SupplementalGroups, 0) || ptr.Deref(security.FSGroup, 1) == 0, "the group root")
	for _, volume := range spec.Volumes {
		p.addIf(reachesOut(volume), "the volume "+text.JSON(volume.VolumeSource))
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if token := source.ServiceAccountToken; token != nil {
				p = append(p, fmt.Sprintf("a token for the audience %q", token.Audience))
			}
			p.addIf(source.PodCertificate != nil, "a pod certificate")
		}
	}
	return p
}

// reachesOut reports whether a volume is of a type that can reach the node, the network or credentials of its own.
func reachesOut(v corev1.Volume) bool {
	return v.ConfigMap == nil && v.Secret == nil && v.EmptyDir == nil && v.DownwardAPI == nil && v.Projected == nil &&
		v.PersistentVolumeClaim == nil && v.Ephemeral == nil && v.Image == nil
}

// containerPowers takes each setting from the container, or else from its pod.
func containerPowers(template corev1.PodTemplateSpec, container corev1.Container) powers {
	pod := ptr.Deref(template.Spec.SecurityContext, corev1.PodSecurityContext{})
	own := ptr.Deref(container.SecurityContext, corev1.SecurityContext{})
	user, nonRoot := cmp.Or(own.RunAsUser, pod.RunAsUser), ptr.Deref(cmp.Or(own.RunAsNonRoot, pod.RunAsNonRoot), false)
	seccomp := ptr.Deref(cmp.Or(own.SeccompProfile, pod.SeccompProfile), corev1.SeccompProfile{Type: corev1.SeccompProfileTypeUnconfined})
	appArmor := ptr.Deref(cmp.Or(own.AppArmorProfile, pod.AppArmorProfile), corev1.AppArmorProfile{Type: corev1.AppArmorProfileTypeRuntimeDefault})
	annotated := template.Annotations[corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix+container.Name]
	seLinux, windows := cmp.Or(own.SELinuxOptions, pod.SELinuxOptions), cmp.Or(own.WindowsOptions, pod.WindowsOptions)

	var p powers
	p.addIf(ptr.Deref(own.Privileged, false), "privileged mode")
	p.addIf(ptr.Deref(own.AllowPrivilegeEscalation, true), "privilege escalation")
	p.addIf(!nonRoot && ptr.Deref(user, 0) == 0, "leave to run as root")
	p.addIf(ptr.Deref(user, 1) == 0, "the user root")
	p.addIf(ptr.Deref(cmp.Or(own.RunAsGroup, pod.RunAsGroup), 1) == 0, "the group root")
	p.addIf(!ptr.Deref(own.ReadOnlyRootFilesystem, false), "a writable root file system")
	p.addIf(ptr.Deref(own.ProcMount, "") == corev1.UnmaskedProcMount, "an unmasked /proc")
	p.addIf(seccomp.Type != corev1.SeccompProfileTypeRuntimeDefault, "the seccomp profile "+ptr.Deref(seccomp.LocalhostProfile, string(seccomp.Type)))
	p.addIf(appArmor.Type != corev1.AppArmorProfileTypeRuntimeDefault, "the AppArmor profile "+ptr.Deref(appArmor.LocalhostProfile, string(appArmor.Type)))
	p.addIf(annotated != "" && annotated != corev1.DeprecatedAppArmorBetaProfileRuntimeDefault, "the AppArmor profile "+plainKey(annotated))
	p.addIf(seLinux != nil, "the SELinux options "+text.JSON(seLinux))
	p.addIf(windows != nil, "the Windows options "+text.JSON(windows))
	for _, capability := range ptr.Deref(own.Capabilities, corev1.Capabilities{}).Add {
		p = append(p, "the capability "+plainKey(string(capability)))
	}
	for _, port := range container.Ports {
		p.addIf(port.HostPort != 0, fmt.Sprint("the node's port ", port.HostPort))
	}
	for _, mount := range container.VolumeMounts {
		if slices.ContainsFunc(template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name && reachesOut(v) }) {
			place := plainKey(strings.TrimSuffix(mount.Name+"/"+mount.SubPath+mount.SubPathExpr, "/"))
			p = append(p, "a mount of "+place)
			p.addIf(!mount.ReadOnly, "leave to write to "+place)
		}
	}
	return p
}

func droppedBy(container corev1.Container) []string {
	var dropped []string
	if security := container.SecurityContext; security != nil && security.Capabilities != nil {
		for _, capability := range security.Capabilities.Drop {
			dropped = append(dropped, plainKey(strings.ToUpper(string(capability))))
		}
	}
	return dropped
}
