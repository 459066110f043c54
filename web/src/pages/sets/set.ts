import type { Schema } from "../../api/types";
import type { Tone } from "../../ui/Status";
import { healths } from "../applications/order";

export type ApplicationSet = Schema<"argo.ApplicationSet">;
export type Member = Schema<"argo.ResourceStatus">;

export function projectOf(set: ApplicationSet): string {
  return set.spec?.template?.spec?.project || "default";
}

/** One thing that a set's conditions tell. */
export interface Concern {
  tone: Tone;
  title: string;
  /** What follows from it. */
  effect?: string;
  message?: string;
  /** Deletions wait for a person's approval. */
  held?: boolean;
}

const waits = new Map<string | undefined, Concern>([
  [
    "DeletionsAwaitApproval",
    { tone: "warn", title: "Deletions wait for approval", effect: "The set still creates and updates its other apps.", held: true },
  ],
  ["DeletionsDeferred", { tone: "warn", title: "Some apps are not deleted yet" }],
  ["DeletionsInProgress", { tone: "info", title: "Apps are being deleted" }],
  ["DryRun", { tone: "warn", title: "Moor is set to change no generated app" }],
]);

const failures = new Map<string | undefined, string>([
  ["ApplicationValidationError", "Some generated apps are not valid"],
  ["CreateApplicationError", "An app could not be created"],
  ["UpdateApplicationError", "An app could not be updated"],
  ["DeleteApplicationError", "An app could not be deleted"],
]);

/** The message of a hold also says how to approve with kubectl. */
function withoutRecipe(message = ""): string {
  return message.replace(/^waiting for approval: (.*?\.) To confirm .*? (They are: )/s, "$1 $2");
}

/** Returns what is out of the ordinary in a set, the gravest first. */
export function concernsOf({ metadata, status }: ApplicationSet): Concern[] {
  const of = (type: string) => status?.conditions?.find((condition) => condition.type === type);
  const [failure, current, rollout] = [of("ErrorOccurred"), of("ResourcesUpToDate"), of("RolloutProgressing")];
  const concerns: Concern[] = [];
  if (failure?.status === "True") {
    const { message, reason } = failure;
    concerns.push(
      of("ParametersGenerated")?.status === "False"
        ? {
            tone: "bad",
            title: "A generator or the template fails",
            effect: "Until it works, no app is created, changed or deleted.",
            message,
          }
        : { tone: "bad", title: failures.get(reason) ?? "The set has an error", message },
    );
  }
  if (current?.status === "False" && (waits.has(current.reason) || !concerns.length)) {
    concerns.push({
      tone: "warn",
      title: "The apps are not up to date",
      ...waits.get(current.reason),
      message: withoutRecipe(current.message),
    });
  }
  if (rollout?.reason === "ProgressiveSyncsDisabled")
    concerns.push({ tone: "warn", title: "The rollout's steps have no effect", message: rollout.message });
  if (metadata?.deletionTimestamp) concerns.push({ tone: "warn", title: "The set is being deleted" });
  if (rollout?.status === "True") concerns.push({ tone: "info", title: "A rollout is under way", message: rollout.message });
  if (!status?.conditions?.length) concerns.push({ tone: "info", title: "The set has not been generated yet" });
  return concerns;
}

export function healthOf(app: Member): string {
  return app.health?.status || "Unknown";
}

/** Puts the apps that need attention first. */
export function memberRank(app: Member): number {
  return healths.indexOf(healthOf(app)) * 2 + Number(app.status === "Synced");
}

/** Counts a set's apps by health, the worst first, and then those that are OutOfSync. */
export function tally(set: ApplicationSet): [status: string, count: number][] {
  const apps = set.status?.resources ?? [];
  const counts = healths.map((health): [string, number] => [health, apps.filter((app) => healthOf(app) === health).length]);
  counts.push(["OutOfSync", apps.filter((app) => app.status === "OutOfSync").length]);
  return counts.filter(([, count]) => count > 0);
}

/** Puts the sets with a fault of their own first, then those that wait, then those whose apps fare worst. */
export function setRank(set: ApplicationSet): number {
  const tone = concernsOf(set)[0]?.tone;
  if (tone === "bad" || tone === "warn") return tone === "bad" ? -4 : -3;
  return (set.status?.resources ?? []).reduce((worst, app) => Math.min(worst, memberRank(app)), healths.length * 2 - 1);
}
