package health

func service(o field) Status {
	if o.at("spec.type").text() == "LoadBalancer" {
		return loadBalancer(o)
	}
	return healthy("")
}

func loadBalancer(o field) Status {
	if len(o.at("status.loadBalancer.ingress").items()) == 0 {
		return progressing("Waiting for a load balancer's address")
	}
	return healthy("")
}

func volumeClaim(o field) Status {
	switch o.at("status.phase").text() {
	case "Bound":
		return healthy("")
	case "Pending":
		return progressing("Waiting for a volume")
	case "Lost":
		return degraded("Its volume is gone")
	}
	return unknown("The claim has no known phase")
}
