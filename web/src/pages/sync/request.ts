import { type AppRef, sourcesOf } from "../../api/app";
import { idOf } from "../application/objects";
import { automationOf } from "../application/standing";
import type { Application, Schema } from "../../api/types";

export type Resource = Schema<"argo.SyncOperationResource">;

/** What the user has chosen. */
export interface Options {
  prune: boolean;
  dryRun: boolean;
  /** By source. An empty one stands for its target. */
  revisions: string[];
  /** Absent for the whole app. */
  resources?: Resource[];
}

/** Returns what a plan and its sync are both asked with, or undefined while no object is chosen: to the API, none means all. */
export function scopeOf({ namespace }: AppRef, { prune, revisions, resources }: Options) {
  if (resources?.length === 0) return undefined;
  const asked = revisions.flatMap((revision, index) => (revision ? [{ revision, position: index + 1 }] : []));
  return {
    appNamespace: namespace,
    prune,
    resources,
    revisions: asked.map(({ revision }) => revision),
    sourcePositions: asked.map(({ position }) => position),
  };
}

export function automated(app: Application): boolean {
  return automationOf(app) !== undefined;
}

/** Says why the API would refuse a sync whatever its plan, if it would. */
export function obstacleOf(app: Application, { dryRun, revisions }: Options): string | undefined {
  if (app.operation || ["Running", "Terminating"].includes(app.status?.operationState?.phase ?? "")) {
    return "Another operation is running. Wait for it to end, or terminate it.";
  }
  const departs = sourcesOf(app.spec).some((source, index) => revisions[index] && revisions[index] !== (source.targetRevision || "HEAD"));
  return departs && automated(app) && !dryRun ? "Auto-sync would undo a sync to another revision. Only a dry run is possible." : undefined;
}

/** Returns the objects that a sync can be kept to, those that differ first. */
export function choicesOf(app: Application): { resource: Resource; differs: boolean }[] {
  return (app.status?.resources ?? [])
    .filter(({ hook }) => !hook)
    .map(({ group, kind = "", namespace, name = "", status }) => ({
      resource: { group, kind, namespace, name },
      differs: status !== "Synced",
    }))
    .sort((a, b) => Number(b.differs) - Number(a.differs));
}

/** Returns a text that changes whenever an app's status hints at another plan or diff. */
export function markOf({ spec, status }: Application): string {
  const differing = status?.resources?.filter((resource) => resource.status !== "Synced").map(idOf);
  const conditions = status?.conditions?.map(({ type }) => type);
  return JSON.stringify([spec, status?.sync?.revision, status?.sync?.revisions, differing, conditions, status?.operationState?.finishedAt]);
}
