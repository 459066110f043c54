package rpc

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PodLogs streams the logs of an app's pods.
var PodLogs = stream[PodLogsQuery, LogEntry]("application.ApplicationService/PodLogs", "Sends the logs of an app's pods, merged by time.",
	"GET /api/v1/applications/{name}/pods/{podName}/logs", "GET /api/v1/applications/{name}/logs")

// PodLogsQuery picks pods of an app, and lines of their logs.
type PodLogsQuery struct {
	// Name is the app's.
	Name      string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
	Namespace string `json:"namespace,omitempty" protobuf:"bytes,2,opt,name=namespace"`
	// PodName is short for the kind Pod and that resourceName.
	PodName string `json:"podName,omitempty" protobuf:"bytes,3,opt,name=podName"`
	// Container is by default the one that a pod's annotation kubectl.kubernetes.io/default-container names, or its first.
	Container    string       `json:"container,omitempty" protobuf:"bytes,4,opt,name=container"`
	SinceSeconds int64        `json:"sinceSeconds,omitempty" protobuf:"varint,5,opt,name=sinceSeconds"`
	SinceTime    *metav1.Time `json:"sinceTime,omitempty" protobuf:"bytes,6,opt,name=sinceTime"`
	// TailLines counts for each pod, before the filter. 0 is all.
	TailLines int64 `json:"tailLines,omitempty" protobuf:"varint,7,opt,name=tailLines"`
	Follow    bool  `json:"follow,omitempty" protobuf:"varint,8,opt,name=follow"`
	// UntilTime is in the form of RFC 3339.
	UntilTime string `json:"untilTime,omitempty" protobuf:"bytes,9,opt,name=untilTime"`
	// Filter is text that a line must hold or, after a "!", must not.
	Filter string `json:"filter,omitempty" protobuf:"bytes,10,opt,name=filter"`
	// Kind, Group and ResourceName pick objects of the tree, and so the pods below them.
	Kind         string `json:"kind,omitempty" protobuf:"bytes,11,opt,name=kind"`
	Group        string `json:"group,omitempty" protobuf:"bytes,12,opt,name=group"`
	ResourceName string `json:"resourceName,omitempty" protobuf:"bytes,13,opt,name=resourceName"`
	// Previous asks for the log of the container's last run.
	Previous     bool   `json:"previous,omitempty" protobuf:"varint,14,opt,name=previous"`
	AppNamespace string `json:"appNamespace,omitempty" protobuf:"bytes,15,opt,name=appNamespace"`
	Project      string `json:"project,omitempty" protobuf:"bytes,16,opt,name=project"`
	MatchCase    bool   `json:"matchCase,omitempty" protobuf:"varint,17,opt,name=matchCase"`
}

// LogEntry is one line of a log.
type LogEntry struct {
	Content   string      `json:"content" protobuf:"bytes,1,req,name=content"`
	TimeStamp metav1.Time `json:"timeStamp" protobuf:"bytes,2,req,name=timeStamp"`
	// Last marks the entry that ends the stream. It holds no line.
	Last bool `json:"last" protobuf:"varint,3,req,name=last"`
	// TimeStampStr is TimeStamp to the nanosecond.
	TimeStampStr string `json:"timeStampStr" protobuf:"bytes,4,req,name=timeStampStr"`
	PodName      string `json:"podName" protobuf:"bytes,5,req,name=podName"`
}
