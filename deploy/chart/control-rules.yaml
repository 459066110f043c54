# What Moor does in its control namespace. The chart's Role grants these, and moor doctor checks them.
# verbs are the controllers'. served are those that only sign-in and calls of the API use.
- {group: argoproj.io, resource: applications, verbs: [get, list, watch, create, patch, delete], served: [update]}
- {group: argoproj.io, resource: appprojects, verbs: [list, watch, create, patch], served: [get, update, delete]}
- {group: argoproj.io, resource: applicationsets, verbs: [get, list, watch, patch], served: [create, update, delete]}
- {group: argoproj.io, resource: applicationsets/status, verbs: [patch]}
- {group: moorcd.io, resource: applicationstates, verbs: [get, list, watch, create, update, patch]}
- {group: moorcd.io, resource: policies, verbs: [list, watch], served: [get, create, update, patch, delete]}
- {group: moorcd.io, resource: policies/status, verbs: [update]}
- {group: moorcd.io, resource: agents, served: [get, list, watch, create, update, patch, delete]}
- {group: moorcd.io, resource: agents/status, served: [update, patch]}
- {group: "", resource: configmaps, verbs: [get, list, watch, create, update, delete], served: [patch]}
- {group: "", resource: secrets, verbs: [get, list, watch, create, update], served: [patch, delete]}
- {group: "", resource: events, verbs: [create], served: [list]}
- {group: coordination.k8s.io, resource: leases, verbs: [get, list, watch, create, update, patch]}
- {group: apps, resource: deployments, verbs: [list, watch]}
- {group: apps, resource: statefulsets, verbs: [list, watch]}
