// What the types of a real API server must accept and refuse. tsc complains of an expected error that is not there.
import { protect, type Objects } from "moor";
import type { Resource, _3d_parts_example_com as parts, apiextensions, apps, core } from "./types/kubernetes";

const metadata = { name: "x" };
const odd = { apiVersion: "3d-parts.example.com/v1", kind: "class", metadata } as const;
const pod = { apiVersion: "v1", kind: "Pod", metadata } as const;

const accepted: Resource[] = [
  { ...pod, spec: { containers: [{ name: "a", resources: { limits: { cpu: 1, memory: "1Gi" } } }] } },
  { apiVersion: "v1", kind: "Service", metadata, spec: { ports: [{ port: 1, targetPort: 2 }, { port: 3, targetPort: "http" }] } },
  { apiVersion: "argoproj.io/v1alpha1", kind: "AppProject", metadata, spec: { sourceRepos: ["*"] } },
  { apiVersion: "3d-parts.example.com/meta", kind: "class", metadata, whatever: 1 },
  {
    ...odd,
    spec: {
      size: 'a"b\\', port: 1, weights: [-1, null], labels: { a: "b" }, anything: [1], values: { known: 1, other: {} }, empty: {},
      template: pod, new: "", 'x": any; "y': "", "example.com/é": "",
    },
  },
];
export const objects: Objects = protect(accepted);
export const claims: apps.v1.StatefulSetSpec["volumeClaimTemplates"] = [{ metadata, spec: { accessModes: ["ReadWriteOnce"] } }];
export const recursive: apiextensions.v1.JSONSchemaProps = { properties: { a: { not: { type: "string", default: "x" } } } };

// @ts-expect-error A version that is not served.
export const version: Resource["apiVersion"] = "3d-parts.example.com/v0";
// @ts-expect-error A kind of another group.
export const kind: Resource = { apiVersion: "v1", kind: "Deployment", metadata };
// @ts-expect-error A status.
export const status: Resource = { ...pod, status: {} };
// @ts-expect-error A required field is missing.
export const container: core.v1.Container = { image: "a" };
// @ts-expect-error A value outside of an enum.
export const policy: core.v1.Container = { name: "a", imagePullPolicy: "always" };
// @ts-expect-error A required field of a CRD is missing.
export const spec: parts.v1.class_ = { ...odd, spec: {} };
// @ts-expect-error A value outside of a CRD's enum.
export const size: parts.v1.class_ = { ...odd, spec: { size: "large" } };
// @ts-expect-error A misspelt field of a CRD.
export const field: Resource = { ...odd, spec: { size: "small", pasued: true } };
// @ts-expect-error A map's value of the wrong type.
export const labels: Resource = { ...odd, spec: { size: "small", labels: { a: 1 } } };
// @ts-expect-error A null that is not allowed.
export const port: Resource = { ...odd, spec: { size: "small", port: null } };
// @ts-expect-error A misspelt field inside a call.
export const call = protect({ ...pod, sepc: {} } satisfies Resource);
