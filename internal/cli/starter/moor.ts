import type { Context } from "moor";
import type { Resource } from "./types/kubernetes";

// tsc finds a misspelt field where an object is written next to its type, as under this return type.
// Inside a call or a callback, write `satisfies Resource` after the object.
export default function ({ app }: Context): Resource[] {
  const labels = { "app.kubernetes.io/name": app.name };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: app.name, labels },
      spec: {
        replicas: 2,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: {
            containers: [{ name: "web", image: "nginx:1.29", ports: [{ name: "http", containerPort: 80 }] }],
          },
        },
      },
    },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name: app.name, labels },
      spec: { selector: labels, ports: [{ port: 80, targetPort: "http" }] },
    },
  ];
}
