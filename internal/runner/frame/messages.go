// Package frame is the protocol between the manager and reins-step: one Invocation on stdin, and
// Reports in the log.
package frame

import "time"

// Version is part of every pod template's identity, so that a waiting runner of another version is never given a step.
const Version = 2

// Where things are in a step's pod.
const (
	BinDir       = "/reins/bin"
	RunnerPath   = BinDir + "/reins-step"
	ToolboxPath  = BinDir + "/reins-tool"
	StateDir     = "/reins/state"
	WorkspaceDir = "/workspace"
	// PodUIDEnv tells the runner its pod's UID.
	PodUIDEnv = "REINS_POD_UID"
)

// Limits on what passes through a frame.
const (
	MaxStdout         = 1 << 20
	MaxStderr         = 64 << 10
	MaxArgs           = 2 << 20
	MaxWorkspaceBytes = 4 << 20
	MaxWorkspaceFiles = 1000
	MaxPathLength     = 255
	// MaxCheckStdout takes the place of MaxStdout for Preview and Verify, so that the largest Result
	// fits in a log that is rotated at 10 MiB.
	MaxCheckStdout = 128 << 10
)

// IdleTimeout is how long a runner waits for an invocation before it reports Expired.
const IdleTimeout = 10 * time.Minute

// Attempt identifies one run of one step.
type Attempt struct {
	TaskUID string `json:"taskUID"`
	Step    string `json:"step"`
	Number  int32  `json:"attempt"`
}

// Invocation tells a runner what to run. The runner takes the first intact one that names its pod,
// and ignores all others.
type Invocation struct {
	Attempt
	PodUID string `json:"podUID"`
	// Expires is when the invocation stops being valid. Given one that has expired, the runner reports
	// Expired and exits, so the zero time withdraws a step that has not started.
	Expires time.Time `json:"expires"`

	// Key encrypts the Finished report, because a pod's log is read by more people than its task is.
	Key string `json:"key,omitempty"`

	// Preview runs first. With no Command, it is all that runs.
	Preview []string `json:"preview,omitempty"`
	// PreviewDigest is what Result.PreviewDigest must be for Command to run after a Preview.
	PreviewDigest string   `json:"previewDigest,omitempty"`
	Command       []string `json:"command,omitempty"`
	// Verify runs after Command has ended with 0 or one of SuccessCodes.
	Verify       []string `json:"verify,omitempty"`
	SuccessCodes []int32  `json:"successCodes,omitempty"`
	// Timeout bounds each of the three, with all their descendants.
	Timeout time.Duration `json:"timeout"`

	// Args is JSON, handed over in the file named by $REINS_ARGS.
	Args string `json:"args"`
	// Env holds NAME=value pairs to add to the container's environment.
	Env []string `json:"env,omitempty"`
	// Network allows sockets other than Unix ones.
	Network bool `json:"network,omitempty"`
	// SecretEnv and SecretDirs name the variables and folders whose values are masked,
	// besides the service account's token.
	SecretEnv  []string `json:"secretEnv,omitempty"`
	SecretDirs []string `json:"secretDirs,omitempty"`

	// CarryFiles has the runner unpack Files into the workspace, and report what a successful Command changed there.
	CarryFiles bool   `json:"carryFiles,omitempty"`
	Files      []File `json:"files,omitempty"`
}

// File is a regular file in the workspace, or the deletion of one.
type File struct {
	// Path is relative to the workspace, with slashes.
	Path       string `json:"path"`
	Data       []byte `json:"data,omitempty"`
	Executable bool   `json:"executable,omitempty"`
	Deleted    bool   `json:"deleted,omitempty"`
}

// Event is what a Report says.
type Event string

// A log holds Expired alone, or Started and then Finished, with Large before a Finished that is.
const (
	Started  Event = "started"
	Finished Event = "finished"
	// Large gives the size of the next report, so that the manager can leave that in the log until it has room.
	Large Event = "large"
	// Expired means that nothing ran, and that nothing will.
	Expired Event = "expired"
)

// Report is one line of a runner's log.
type Report struct {
	Event Event `json:"event"`
	// Attempt echoes the invocation, if there was one.
	Attempt
	Result *Result `json:"result,omitempty"`
	// Size is in bytes of JSON.
	Size int `json:"size,omitempty"`
}

// Result is how an invocation ended. All of its text is valid UTF-8, with secrets masked.
type Result struct {
	// Preview, Command and Verify are each set if that one was started, or could not be.
	Preview *Output `json:"preview,omitempty"`
	Command *Output `json:"command,omitempty"`
	Verify  *Output `json:"verify,omitempty"`
	// PreviewDigest is a hash of the whole of the preview's stdout, before it was cut or masked.
	PreviewDigest string `json:"previewDigest,omitempty"`
	// Files are the changes to the workspace, sorted by path.
	Files []File `json:"files,omitempty"`
	// WorkspaceError says why files could not be unpacked, in which case nothing ran, or collected.
	WorkspaceError string `json:"workspaceError,omitempty"`
}

// Output is how one command ended.
type Output struct {
	ExitCode int32  `json:"exitCode"`
	Stdout   string `json:"stdout,omitempty"`
	Stderr   string `json:"stderr,omitempty"`
	// Truncated is true when the middle of stdout was cut. Either stream carries a marker where it was.
	Truncated       bool  `json:"truncated,omitempty"`
	StderrTruncated bool  `json:"stderrTruncated,omitempty"`
	DurationMs      int64 `json:"durationMs"`
	TimedOut        bool  `json:"timedOut,omitempty"`
	// OutOfMemory is true when the kernel killed any process in the container meanwhile, whatever the exit code.
	OutOfMemory bool `json:"outOfMemory,omitempty"`
	// StartError says why the command never started.
	StartError string `json:"startError,omitempty"`
}
