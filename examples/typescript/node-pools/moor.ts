// A Karpenter NodePool for each entry of the inventory. The environment decides on spot instances and on size.
import type { Context } from "moor";
import type { karpenter_sh } from "../types/kubernetes";
import inventory from "./inventory.json";

type Pool = (typeof inventory.pools)[number];

interface Policy {
  capacity: (pool: Pool) => ("spot" | "on-demand")[];
  /** The part of the inventory's CPUs that the environment may use. */
  share: number;
}

const policies = new Map<unknown, Policy>([
  ["development", { share: 0.1, capacity: () => ["spot"] }],
  ["staging", { share: 0.25, capacity: (pool) => (pool.interruptible ? ["spot"] : ["on-demand"]) }],
  // Karpenter prefers spot, and falls back to on-demand when there is none.
  ["production", { share: 1, capacity: (pool) => (pool.interruptible ? ["spot", "on-demand"] : ["on-demand"]) }],
]);

function nodePool(pool: Pool, policy: Policy): karpenter_sh.v1.NodePool {
  return {
    apiVersion: "karpenter.sh/v1",
    kind: "NodePool",
    metadata: { name: pool.name },
    spec: {
      limits: { cpu: Math.ceil(pool.cpus * policy.share) },
      disruption: {
        consolidationPolicy: pool.interruptible ? "WhenEmptyOrUnderutilized" : "WhenEmpty",
        consolidateAfter: "5m",
      },
      template: {
        spec: {
          nodeClassRef: { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: "default" },
          requirements: [
            { key: "karpenter.sh/capacity-type", operator: "In", values: policy.capacity(pool) },
            { key: "karpenter.k8s.aws/instance-family", operator: "In", values: pool.families },
          ],
          taints: pool.dedicated ? [{ key: "dedicated", value: pool.name, effect: "NoSchedule" }] : undefined,
        },
      },
    },
  };
}

export default function ({ params }: Context): karpenter_sh.v1.NodePool[] {
  const policy = policies.get(params.environment);
  if (!policy) {
    throw new Error(`the parameter "environment" must be one of ${[...policies.keys()].join(", ")}`);
  }
  return inventory.pools.map((pool) => nodePool(pool, policy));
}
