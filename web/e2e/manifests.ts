type Annotations = Record<string, string>;

/** Pod annotations that steer the sandbox. */
export const hangs = { "sandbox.moorcd.io/outcome": "hang" };
export const logs = (lines: string) => ({ "sandbox.moorcd.io/log": lines });

export function configMap(name: string, data: Record<string, string> = { key: "value" }, annotations: Annotations = {}) {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name, annotations }, data };
}

interface Workload {
  image?: string;
  annotations?: Annotations;
  podAnnotations?: Annotations;
}

export function deployment(
  name: string,
  { replicas = 1, image = "nginx:1.29", annotations = {}, podAnnotations = {} }: Workload & { replicas?: number } = {},
) {
  const labels = { app: name };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, annotations },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels, annotations: podAnnotations }, spec: { containers: [{ name, image }] } },
    },
  };
}

export function job(name: string, { image = "busybox:1.37", annotations = {}, podAnnotations = {} }: Workload = {}) {
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name, annotations },
    spec: {
      backoffLimit: 0,
      template: { metadata: { annotations: podAnnotations }, spec: { restartPolicy: "Never", containers: [{ name, image }] } },
    },
  };
}
