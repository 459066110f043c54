package rpc

// The methods on notifications.
var (
	ListNotificationTriggers = unary[Empty, NotificationNames]("notification.NotificationService/ListTriggers",
		"Returns the triggers that an app can subscribe to, the built-in ones included.", "GET /api/v1/notifications/triggers")
	ListNotificationServices = unary[Empty, NotificationNames]("notification.NotificationService/ListServices",
		"Returns the services that notifications can be sent to.", "GET /api/v1/notifications/services")
	ListNotificationTemplates = unary[Empty, NotificationNames]("notification.NotificationService/ListTemplates",
		"Returns the templates of notifications, the built-in ones included.", "GET /api/v1/notifications/templates")
	TryNotification = unary[NotificationTrialRequest, NotificationTrial]("moor.NotificationService/Try",
		"Returns what an app's triggers say and what they would send, and can send it.", "POST /api/v1/applications/{name}/notifications/try *")
)

// NotificationNames lists triggers, services or templates.
type NotificationNames struct {
	Items []NotificationName `json:"items,omitempty" protobuf:"bytes,1,rep,name=items"`
}

// NotificationName is a trigger, a service or a template.
type NotificationName struct {
	Name string `json:"name,omitempty" protobuf:"bytes,1,req,name=name"`
}

// NotificationTrialRequest says what to try on which app.
type NotificationTrialRequest struct {
	Name         string `json:"name,omitempty"`
	AppNamespace string `json:"appNamespace,omitempty"`
	// Trigger, if set, is the only one to try.
	Trigger string `json:"trigger,omitempty"`
	// Recipient, if set, stands in for the app's subscriptions. It is SERVICE or SERVICE:RECIPIENT, and needs a trigger.
	Recipient string `json:"recipient,omitempty"`
	// Send delivers the messages, whether or not their conditions hold. It needs a trigger.
	Send bool `json:"send,omitempty"`
}

// NotificationTrial is the outcome of a trial. Nothing of it is recorded as sent.
type NotificationTrial struct {
	Messages []TriedNotification `json:"messages,omitempty"`
	// Problems are the faults in the configuration and in the app's subscriptions.
	Problems []string `json:"problems,omitempty"`
}

// TriedNotification is one condition of a trigger, for one recipient.
type TriedNotification struct {
	Trigger string `json:"trigger"`
	// Recipient is SERVICE or SERVICE:RECIPIENT.
	Recipient string `json:"recipient"`
	// Holds says that the condition is true now, and Recorded that its message has been sent before.
	Holds    bool `json:"holds"`
	Recorded bool `json:"recorded"`
	// Remark is why the condition could not be worked out, which counts as false.
	Remark string `json:"remark,omitempty"`
	// Fields are the filled-in templates by their paths, such as message or slack.blocks. Secrets are masked.
	Fields map[string]string `json:"fields,omitempty"`
	// Sent says that this call has delivered it.
	Sent bool `json:"sent,omitempty"`
	// Error is why the message could not be made or sent.
	Error string `json:"error,omitempty"`
}
