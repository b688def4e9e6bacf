package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

const (
	// Container is the name of the container that runs the step.
	Container = "step"
	// annotationCreated has the manager's clock, to the microsecond.
	annotationCreated = "reins.dev/created"
	defaultUser       = 65532
	graceSeconds      = 3
)

// ownLabels satisfy the usual label policies. With ownAnnotations they keep service meshes out of the pod, whose
// command would start before its proxy. An install or a Tool can override each.
var (
	ownLabels = map[string]string{
		"app.kubernetes.io/name": "reins-step", "app.kubernetes.io/managed-by": "reins",
		"sidecar.istio.io/inject": "false", "kuma.io/sidecar-injection": "disabled",
	}
	ownAnnotations = map[string]string{
		"kubectl.kubernetes.io/default-container": Container,
		"linkerd.io/inject":                       "disabled", "consul.hashicorp.com/connect-inject": "false",
	}
)

// Site is what the install and a namespace decide about a step's pod.
type Site struct {
	ToolboxImage string
	Defaults
	LimitRanges []corev1.LimitRange
	// Annotations of the namespace, where OpenShift gives the ids that its pods may have.
	NamespaceAnnotations map[string]string
}

// ConstructJob returns a Job whose pod waits to be told a step of the task, for any Tool with the given one's template.
func ConstructJob(name string, task *reins.AgentTask, tool *registry.Tool, site Site, now time.Time) *batchv1.Job {
	meta := task.ChildMeta(name)
	meta.Labels[reins.LabelTemplate], meta.Labels[reins.LabelTeam] = tool.Template, task.Namespace
	if task.UsesSharedAgent() {
		// An owner cannot be in another namespace, so the manager alone deletes this Job.
		meta.Namespace, meta.OwnerReferences = task.AgentRef().Namespace, nil
	}
	meta.Labels = merged(ownLabels, site.Labels, tool.Spec.Sandbox.Labels, meta.Labels)
	meta.Annotations = merged(ownAnnotations, site.Annotations, tool.Spec.Sandbox.Annotations,
		map[string]string{reins.AnnotationTask: task.Name, annotationCreated: now.UTC().Format(metav1.RFC3339Micro)})
	return &batchv1.Job{
		ObjectMeta: meta,
		Spec: batchv1.JobSpec{
			BackoffLimit:          new(int32(0)),
			ActiveDeadlineSeconds: new(int64(tool.PodLifetime().Seconds())),
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: maps.Clone(meta.Labels), Annotations: maps.Clone(meta.Annotations)},
				Spec:       constructPod(task, tool, site),
			},
		},
	}
}

// merged returns the entries of all the maps. A later map wins.
func merged[M ~map[K]V, K comparable, V any](layers ...M) M {
	all := M{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

func constructPod(task *reins.AgentTask, tool *registry.Tool, site Site) corev1.PodSpec {
	sandbox := tool.Spec.Sandbox.DeepCopy()
	if task.UsesSharedAgent() && sandbox.ServiceAccountName != "" && !sandbox.SameAccountForTeams {
		sandbox.ServiceAccountName = reins.TeamAccount(sandbox.ServiceAccountName, task.Namespace)
	}
	pod := corev1.PodSpec{
		RestartPolicy:                 corev1.RestartPolicyNever,
		TerminationGracePeriodSeconds: new(int64(graceSeconds)),
		EnableServiceLinks:            new(false),
		ServiceAccountName:            sandbox.ServiceAccountName,
		AutomountServiceAccountToken:  new(sandbox.ServiceAccountName != ""),
		ImagePullSecrets:              slices.Concat(site.ImagePullSecrets, sandbox.ImagePullSecrets),
		RuntimeClassName:              cmp.Or(sandbox.RuntimeClassName, site.RuntimeClassName),
		PriorityClassName:             cmp.Or(sandbox.PriorityClassName, site.PriorityClassName),
		NodeSelector:                  merged(site.NodeSelector, sandbox.NodeSelector),
		Tolerations:                   slices.Concat(site.Tolerations, sandbox.Tolerations),
		Affinity:                      site.Affinity.DeepCopy(),
		SecurityContext:               securityOf(sandbox, task.Spec.Workspace != nil, site.NamespaceAnnotations),
	}

	resources := resourcesOf(sandbox.Resources, site.Resources, site.LimitRanges)
	step := confined(Container, cmp.Or(sandbox.Image, site.ToolboxImage), resources, frame.RunnerPath)
	step.ImagePullPolicy, step.Stdin, step.WorkingDir, step.Env = sandbox.ImagePullPolicy, true, frame.WorkspaceDir, environment(sandbox.Env)
	mount := func(name, path string, readOnly bool, source corev1.VolumeSource) {
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
		step.VolumeMounts = append(step.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path, ReadOnly: readOnly})
	}

	size := cmp.Or(sandbox.WorkspaceSize, "64Mi")
	mount("tmp", "/tmp", false, onDisk(size))
	mount("state", frame.StateDir, false, onDisk("8Mi"))
	if task.Spec.Workspace == nil {
		mount("workspace", frame.WorkspaceDir, false, inMemory(size))
	} else {
		mount("workspace", frame.WorkspaceDir, false, corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claimName(task)}})
		pod.Affinity = besideSiblings(task, pod.Affinity)
	}
	for i, volume := range sandbox.Volumes {
		mount(fmt.Sprintf("volume-%d", i), volume.MountPath, true, sourceOf(volume))
	}
	if sandbox.Image != "" {
		const target = "/reins/install"
		install := confined("install", site.ToolboxImage, resources, frame.RunnerPath, "install", target)
		if tool.Spec.MCP != nil {
			install.Command = append(install.Command, "--toolbox")
		}
		install.VolumeMounts = []corev1.VolumeMount{{Name: "bin", MountPath: target}}
		pod.InitContainers = []corev1.Container{install}
		mount("bin", frame.BinDir, true, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	}
	pod.Containers = []corev1.Container{step}
	return pod
}

// securityOf meets the restricted level. On OpenShift it takes its ids from the ranges that the namespace is given.
func securityOf(sandbox *reins.Sandbox, hasClaim bool, namespaceAnnotations map[string]string) *corev1.PodSecurityContext {
	// A range is written as 1000680000/10000 or 1000680000-1000689999.
	firstOf := func(annotation string) (id int64) {
		_, _ = fmt.Sscanf(namespaceAnnotations["openshift.io/sa.scc."+annotation], "%d", &id)
		return id
	}
	security := &corev1.PodSecurityContext{RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}}
	group := cmp.Or(firstOf("supplemental-groups"), firstOf("uid-range"), defaultUser)
	// The toolbox image names its own user, which leaves an admission controller free to choose another.
	if user := cmp.Or(sandbox.RunAsUser, firstOf("uid-range")); user != 0 || sandbox.Image != "" {
		security.RunAsUser, security.RunAsGroup = new(cmp.Or(user, defaultUser)), &group
	}
	if hasClaim {
		security.FSGroup, security.FSGroupChangePolicy = &group, new(corev1.FSGroupChangeOnRootMismatch)
	}
	return security
}

// confined returns a container that meets the restricted level.
func confined(name, image string, resources corev1.ResourceRequirements, command ...string) corev1.Container {
	return corev1.Container{
		Name: name, Image: image, Command: command, Resources: *resources.DeepCopy(),
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

func environment(own []corev1.EnvVar) []corev1.EnvVar {
	env := slices.DeleteFunc(own, func(variable corev1.EnvVar) bool { return variable.Name == frame.PodUIDEnv })
	return append(env, corev1.EnvVar{
		Name: frame.PodUIDEnv, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.uid"}},
	})
}

// inMemory is a folder whose limit holds from the first byte. On disk, the kubelet only checks now and then.
func inMemory(size string) corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: new(resource.MustParse(size))}}
}

// onDisk is a folder that needs no mount, and so costs the kubelet less. The pod is evicted if it passes the limit.
func onDisk(size string) corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{SizeLimit: new(resource.MustParse(size))}}
}

func sourceOf(volume reins.Volume) corev1.VolumeSource {
	switch {
	case volume.Secret != "":
		return corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: volume.Secret}}
	case volume.ConfigMap != "":
		return corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: volume.ConfigMap}}}
	}
	return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: volume.PersistentVolumeClaim, ReadOnly: true}}
}

// besideSiblings keeps a task's pods on one node, where they can share a ReadWriteOnce volume.
func besideSiblings(task *reins.AgentTask, affinity *corev1.Affinity) *corev1.Affinity {
	affinity = cmp.Or(affinity, &corev1.Affinity{})
	affinity.PodAffinity = cmp.Or(affinity.PodAffinity, &corev1.PodAffinity{})
	terms := &affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	*terms = append(*terms, corev1.PodAffinityTerm{
		TopologyKey:   corev1.LabelHostname,
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{reins.LabelTaskUID: string(task.UID)}},
	})
	return affinity
}

func claimName(task *reins.AgentTask) string { return "reins-workspace-" + text.Hash(task.UID)[:16] }

func constructClaim(task *reins.AgentTask, site Site) *corev1.PersistentVolumeClaim {
	meta := task.ChildMeta(claimName(task))
	meta.Labels = merged(ownLabels, site.Labels, meta.Labels)
	return &corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		StorageClassName: task.Spec.Workspace.StorageClassName,
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: task.Spec.Workspace.Size}},
	}}
}
