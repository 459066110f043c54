# Rules for clusters that carry the label env=production.
package production

production if input.destination.labels.env == "production"

# A rule on objects: it is asked about each object that a plan writes.
deny contains "a bare Pod is not allowed in production; use a Deployment or a Job" if {
	production
	input.kind == "Pod"
}

# A rule on the plan: it sees all steps, deletions included.
require_approval contains {"msg": "this deletes a volume in production", "step": step} if {
	production
	some step in input.steps
	step.kind == "PersistentVolumeClaim"
	step.action in {"delete", "replace"}
}
