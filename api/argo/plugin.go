package argo

// ApplicationSourcePlugin hands rendering to a config management plugin.
type ApplicationSourcePlugin struct {
	Name       string `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	Env        `json:"env,omitempty" protobuf:"bytes,2,rep,name=env"`
	Parameters ApplicationSourcePluginParameters `json:"parameters,omitempty" protobuf:"bytes,3,rep,name=parameters"`
}

// Env is a list of environment variables.
type Env []*EnvEntry

// EnvEntry is one environment variable.
type EnvEntry struct {
	Name  string `json:"name" protobuf:"bytes,1,opt,name=name"`
	Value string `json:"value" protobuf:"bytes,2,opt,name=value"`
}

// ApplicationSourcePluginParameters is a list of plugin parameters.
type ApplicationSourcePluginParameters []ApplicationSourcePluginParameter

// ApplicationSourcePluginParameter is a named string, map or list. An empty value differs from an absent one.
type ApplicationSourcePluginParameter struct {
	Name           string  `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	String_        *string `json:"string,omitempty" protobuf:"bytes,5,opt,name=string"` // The name that Argo CD gives it.
	*OptionalMap   `json:",inline" protobuf:"bytes,3,opt,name=map"`
	*OptionalArray `json:",inline" protobuf:"bytes,4,opt,name=array"`
}

// OptionalMap is the map of a plugin parameter.
type OptionalMap struct {
	// +optional
	Map map[string]string `json:"map,omitzero" protobuf:"bytes,1,rep,name=map"`
}

// OptionalArray is the list of a plugin parameter.
type OptionalArray struct {
	// +optional
	Array []string `json:"array,omitzero" protobuf:"bytes,1,rep,name=array"`
}
