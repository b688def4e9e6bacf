package kube

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// outcome is what a check has found so far.
type outcome int

const (
	undecided outcome = iota
	stayedUp
	// crashing is a container that has ended twice during the check. Once may be a database that was not yet there.
	crashing
	// stuck is a container that has been unable to start for a while.
	stuck
	// stalled is a workload that has not been ready for a while, for no reason that its containers give.
	stalled
)

var stuckReasons = []string{
	"CrashLoopBackOff", "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName",
	"CreateContainerConfigError", "CreateContainerError", "RunContainerError",
}

type containerID struct {
	pod  types.UID
	name string
}

// stability decides, from one look at a workload after another, whether it stays up.
type stability struct {
	// period is how long the workload must be ready without a crash.
	period time.Duration
	// restarts has each container's count at the first look, and crashes how often it has ended since.
	restarts, crashes map[containerID]int32
	// Each of these is when that state began, or zero if the workload is not in it.
	upSince, downSince, stuckSince time.Time
}

// observe takes one look. If the outcome is crashing or stuck, it also returns the pod and the container at fault.
func (s *stability) observe(now time.Time, ready bool, pods []corev1.Pod) (result outcome, culprit *corev1.Pod, container string) {
	firstLook := s.restarts == nil
	if firstLook {
		s.restarts, s.crashes = map[containerID]int32{}, map[containerID]int32{}
	}
	for i := range pods {
		for _, status := range slices.Concat(pods[i].Status.InitContainerStatuses, pods[i].Status.ContainerStatuses) {
			id, waiting, ended := containerID{pods[i].UID, status.Name}, status.State.Waiting, status.State.Terminated
			if firstLook {
				s.restarts[id] = status.RestartCount
			}
			crashes := status.RestartCount - s.restarts[id]
			isInit := slices.ContainsFunc(pods[i].Status.InitContainerStatuses, func(init corev1.ContainerStatus) bool { return init.Name == status.Name })
			if ended != nil && (!isInit || ended.ExitCode != 0) || waiting != nil && waiting.Reason == "CrashLoopBackOff" {
				crashes, ready = crashes+1, false
			}
			if crashes >= 2 {
				return crashing, &pods[i], status.Name
			}
			if crashes > s.crashes[id] {
				s.crashes[id], ready = crashes, false
			}
			if waiting != nil && slices.Contains(stuckReasons, waiting.Reason) {
				culprit, container = &pods[i], status.Name
			}
		}
	}
	lasted := func(since *time.Time, holds bool) time.Duration {
		if !holds {
			*since = time.Time{}
			return -1
		}
		if since.IsZero() {
			*since = now
		}
		return now.Sub(*since)
	}
	up, down, blocked := lasted(&s.upSince, ready && culprit == nil), lasted(&s.downSince, !ready), lasted(&s.stuckSince, culprit != nil)
	switch {
	case up >= s.period, ready && len(pods) == 0:
		return stayedUp, nil, ""
	case blocked >= s.period*3/4:
		return stuck, culprit, container
	case down >= s.period:
		s.downSince = now
		return stalled, nil, ""
	}
	return undecided, nil, ""
}
