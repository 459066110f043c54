import type { Schema } from "../../api/types";
import { idOf } from "../application/objects";

type Result = Schema<"argo.ResourceResult">;
type Step = Schema<"report.Step">;

export type Progress = "waiting" | "running" | "done" | "unfinished" | "skipped" | "failed";

/** One object or hook of an operation. */
export interface Entry {
  group: string;
  kind: string;
  namespace: string;
  name: string;
  hook: boolean;
  progress: Progress;
  /** What was done to it, or is to be. */
  note: string;
  unchanged: boolean;
  deletion: boolean;
}

/** The objects of one wave of one phase. The wave is not known of objects that have gone since. */
export interface Stage {
  phase: string;
  wave?: number;
  progress: Progress;
  entries: Entry[];
}

const phases = ["PreSync", "Sync", "PostSync", "SyncFail"];

function progressOf(result: Result, phase: string | undefined): Progress {
  if (result.status === "SyncFailed" || result.hookPhase === "Failed" || result.hookPhase === "Error") return "failed";
  if (result.status === "PruneSkipped") return "skipped";
  // A sync that succeeds does not wait for its last wave to be healthy.
  if (phase === "Succeeded" || (result.hookPhase !== "Running" && result.hookPhase !== "Terminating")) return "done";
  return phase === "Running" || phase === "Terminating" ? "running" : "unfinished";
}

/** A hook with a generated name is planned under another one, with the same beginning. */
function ran(step: Step, result: Result): boolean {
  if (step.phase !== result.syncPhase) return false;
  if (idOf(step) === idOf(result)) return true;
  const generated = /-(pre|post)?sync(fail)?-\d+$/;
  const stem = (step.name ?? "").replace(generated, "").replace(/[*…]$/, "");
  return step.kind === result.kind && generated.test(result.name ?? "") && Boolean(result.name?.startsWith(stem));
}

function overall(entries: Entry[]): Progress {
  const has = (progress: Progress) => entries.some((entry) => entry.progress === progress);
  if (has("failed")) return "failed";
  if (has("unfinished")) return "unfinished";
  if (has("running") || (has("waiting") && has("done"))) return "running";
  return has("waiting") ? "waiting" : has("done") ? "done" : "skipped";
}

/**
 * Lays an operation out in the order in which it runs. Its results have no waves, so those come from the plan or from the app's
 * objects. `planned` are the steps of a running operation; those with no result yet are shown as waiting.
 */
export function timeline(operation: Schema<"argo.OperationState">, objects: Schema<"argo.ResourceStatus">[], planned: Step[]): Stage[] {
  const results = operation.syncResult?.resources ?? [];
  const waves = new Map(objects.map((object) => [idOf(object), object.syncWave ?? 0]));
  const steps = new Map(planned.map((step) => [idOf(step), step]));
  const hooks = planned.filter((step) => step.hook);
  const started = new Set<Step | undefined>();
  const stages: Stage[] = [];
  const add = (
    phase: string,
    wave: number | undefined,
    object: Result | Step,
    entry: Omit<Entry, "group" | "kind" | "namespace" | "name">,
  ) => {
    let stage = stages.findLast((stage) => stage.phase === phase && stage.wave === wave);
    if (!stage) stages.push((stage = { phase, wave, progress: "waiting", entries: [] }));
    stage.entries.push({
      group: object.group ?? "",
      kind: object.kind ?? "",
      namespace: object.namespace ?? "",
      name: object.name ?? "",
      ...entry,
    });
  };
  for (const result of results) {
    const step = result.hookType ? hooks.find((hook) => !started.has(hook) && ran(hook, result)) : steps.get(idOf(result));
    started.add(step);
    add(result.syncPhase || "Sync", step ? (step.wave ?? 0) : waves.get(idOf(result)), result, {
      hook: Boolean(result.hookType),
      progress: progressOf(result, operation.phase),
      note: result.message ?? "",
      unchanged: result.message === "unchanged" && progressOf(result, operation.phase) === "done",
      deletion: result.status === "Pruned",
    });
  }
  if (operation.phase !== "Running") return finish(stages);
  for (const step of planned.filter((step) => !started.has(step) && step.phase !== "SyncFail" && step.requests?.length)) {
    const note = step.hook ? "to run" : `to ${step.action ?? "change"}`;
    const entry = { hook: Boolean(step.hook), progress: "waiting", note, unchanged: false, deletion: step.action === "delete" } as const;
    add(step.phase ?? "Sync", step.wave ?? 0, step, entry);
  }
  return finish(stages.toSorted((a, b) => phases.indexOf(a.phase) - phases.indexOf(b.phase)));
}

function finish(stages: Stage[]): Stage[] {
  return stages.map((stage) => ({ ...stage, progress: overall(stage.entries) }));
}
