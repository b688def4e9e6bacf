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
	"reins.dev/reins/internal/registry"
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

var (
	defaultLimits   = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1"), corev1.ResourceMemory: resource.MustParse("256Mi")}
	defaultRequests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("16Mi")}
)

// ConstructJob returns a Job whose pod waits to be told a step of the task, for any Tool with the given one's template.
func ConstructJob(name string, task *reins.AgentTask, tool *registry.Tool, toolboxImage string, now time.Time) *batchv1.Job {
	meta := task.ChildMeta(name)
	meta.Labels[reins.LabelTemplate] = tool.Template
	meta.Annotations = map[string]string{reins.AnnotationTask: task.Name, annotationCreated: now.UTC().Format(metav1.RFC3339Micro)}
	podMeta := meta.DeepCopy()
	podMeta.Annotations["kubectl.kubernetes.io/default-container"] = Container
	return &batchv1.Job{
		ObjectMeta: meta,
		Spec: batchv1.JobSpec{
			BackoffLimit:          new(int32(0)),
			ActiveDeadlineSeconds: new(int64(tool.PodLifetime().Seconds())),
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: podMeta.Labels, Annotations: podMeta.Annotations},
				Spec:       constructPod(task, tool, toolboxImage),
			},
		},
	}
}

func constructPod(task *reins.AgentTask, tool *registry.Tool, toolboxImage string) corev1.PodSpec {
	sandbox := tool.Spec.Sandbox.DeepCopy()
	user := cmp.Or(sandbox.RunAsUser, defaultUser)
	pod := corev1.PodSpec{
		RestartPolicy:                 corev1.RestartPolicyNever,
		TerminationGracePeriodSeconds: new(int64(graceSeconds)),
		EnableServiceLinks:            new(false),
		ServiceAccountName:            sandbox.ServiceAccountName,
		AutomountServiceAccountToken:  new(sandbox.ServiceAccountName != ""),
		ImagePullSecrets:              sandbox.ImagePullSecrets,
		RuntimeClassName:              sandbox.RuntimeClassName,
		PriorityClassName:             sandbox.PriorityClassName,
		NodeSelector:                  sandbox.NodeSelector,
		Tolerations:                   sandbox.Tolerations,
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: &user, RunAsGroup: new(int64(defaultUser)),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
	step := confined(Container, cmp.Or(sandbox.Image, toolboxImage), sandbox.Resources, frame.RunnerPath)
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
		pod.SecurityContext.FSGroup, pod.SecurityContext.FSGroupChangePolicy = new(int64(defaultUser)), new(corev1.FSGroupChangeOnRootMismatch)
		pod.Affinity = besideSiblings(task)
	}
	for i, volume := range sandbox.Volumes {
		mount(fmt.Sprintf("volume-%d", i), volume.MountPath, true, sourceOf(volume))
	}
	if sandbox.Image != "" {
		const target = "/reins/install"
		install := confined("install", toolboxImage, sandbox.Resources, frame.RunnerPath, "install", target)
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

// confined returns a container that meets the restricted level, and is never unlimited.
func confined(name, image string, wanted corev1.ResourceRequirements, command ...string) corev1.Container {
	resources := corev1.ResourceRequirements{Limits: corev1.ResourceList{}, Requests: corev1.ResourceList{}}
	maps.Copy(resources.Limits, wanted.Limits)
	maps.Copy(resources.Requests, wanted.Requests)
	for kind, limit := range defaultLimits {
		request, requested := resources.Requests[kind]
		if given, limited := resources.Limits[kind]; limited {
			limit = given
		} else if requested && request.Cmp(limit) > 0 {
			limit = request
		}
		if !requested {
			request = defaultRequests[kind]
			if request.Cmp(limit) > 0 {
				request = limit
			}
		}
		resources.Limits[kind], resources.Requests[kind] = limit, request
	}
	return corev1.Container{
		Name: name, Image: image, Command: command, Resources: resources,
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
func besideSiblings(task *reins.AgentTask) *corev1.Affinity {
	return &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
		TopologyKey:   corev1.LabelHostname,
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{reins.LabelTaskUID: string(task.UID)}},
	}}}}
}

func claimName(task *reins.AgentTask) string { return "reins-workspace-" + text.Hash(task.UID)[:16] }

func constructClaim(task *reins.AgentTask) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: task.ChildMeta(claimName(task)), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		StorageClassName: task.Spec.Workspace.StorageClassName,
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: task.Spec.Workspace.Size}},
	}}
}
