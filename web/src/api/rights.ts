import { useQuery } from "@tanstack/react-query";
import { api, reply } from "./client";
import { useSession } from "./session";
import type { Application } from "./types";

export type Resource =
  | "applications"
  | "applicationsets"
  | "stacks"
  | "logs"
  | "exec"
  | "projects"
  | "repositories"
  | "clusters"
  | "certificates"
  | "gpgkeys"
  | "accounts";

/** A question in the words of the RBAC policy. An empty object stands for "some object". */
export interface Question {
  resource: Resource;
  action: string;
  object: string;
}

/** Returns an answer for each question. */
export async function ask(questions: Question[]): Promise<boolean[]> {
  return (await reply(api.POST("/api/v1/rights", { body: { questions } }))).answers ?? [];
}

let batch: { questions: Question[]; answers: Promise<boolean[]> } | undefined;

/** Asks together with all else that is asked while a page is drawn. */
async function askSoon(question: Question): Promise<boolean> {
  if (!batch) {
    const questions: Question[] = [];
    const answers = new Promise((resolve) => setTimeout(resolve)).then(() => {
      batch = undefined;
      return ask(questions);
    });
    batch = { questions, answers };
  }
  const index = batch.questions.push(question) - 1;
  return (await batch.answers)[index] ?? false;
}

/** Says whether the user may do something, or with no object, do it to anything. It is undefined until the server has said. */
export function useMay(resource: Resource, action: string, object = ""): boolean | undefined {
  return useQuery({
    queryKey: ["may", resource, action, object],
    queryFn: () => askSoon({ resource, action, object }),
    staleTime: 30_000,
    // Or a page that was opened while the server was away would offer nothing until it is reloaded.
    refetchInterval: (query) => query.state.status === "error" && 3_000,
  }).data;
}

/** Returns what the policy calls an app or an ApplicationSet. */
export function policyObject(project: string, namespace: string | undefined, name: string, controlNamespace: string | undefined): string {
  return !namespace || namespace === controlNamespace ? `${project}/${name}` : `${project}/${namespace}/${name}`;
}

export function useMayOnApp(app: Application, action: string, resource: Resource = "applications"): boolean | undefined {
  const { controllerNamespace } = useSession().settings;
  const object = policyObject(app.spec?.project || "default", app.metadata?.namespace, app.metadata?.name ?? "", controllerNamespace);
  return useMay(resource, action, object);
}
