package production_test

import data.production

cluster(env) := {"labels": {"env": env}}

claim(action) := {"action": action, "kind": "PersistentVolumeClaim", "name": "data"}

test_pod_is_denied_in_production if {
	count(production.deny) == 1 with input as {"kind": "Pod", "destination": cluster("production")}
}

test_pod_is_allowed_in_staging if {
	count(production.deny) == 0 with input as {"kind": "Pod", "destination": cluster("staging")}
}

test_deployment_is_allowed_in_production if {
	count(production.deny) == 0 with input as {"kind": "Deployment", "destination": cluster("production")}
}

test_deleting_a_volume_needs_approval if {
	count(production.require_approval) == 1 with input as {"steps": [claim("delete")], "destination": cluster("production")}
}

test_growing_a_volume_needs_none if {
	count(production.require_approval) == 0 with input as {"steps": [claim("update")], "destination": cluster("production")}
}
