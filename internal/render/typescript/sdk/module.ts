// The module "moor". moor.d.ts says what each function does.

import type { KubeObject } from "moor";
import { ask, encode, flatten, noteOrder } from "moor:runtime";

function text(what: string, value: unknown): string {
  if (typeof value !== "string") {
    throw new Error(`${what} must be a string, not ${value === null ? "null" : typeof value}`);
  }
  return value;
}

function placed(found: unknown) {
  return (found as { body: KubeObject; origin: unknown }[]).map(({ body, origin }) => ({ ...body, [__origin]: origin }));
}

export function protect<T>(objects: T): T {
  for (const object of flatten(objects, "protect was given")) {
    // Several objects may share one metadata.
    object.metadata = { ...object.metadata, annotations: { ...object.metadata?.annotations, "moorcd.io/protect": "true" } };
  }
  return objects;
}

export function dependsOn<T>(objects: T, ...needs: unknown[]): T {
  noteOrder(flatten(objects, "dependsOn was given"), flatten(needs, "dependsOn was given"));
  return objects;
}

export function secret<T>(value: T): T {
  if (value === undefined) {
    throw new Error("secret was given undefined");
  }
  ask("secret", { value });
  return value;
}

export function output<T>(name: string, value: T): T {
  if (value === undefined) {
    throw new Error(`the output "${name}" is undefined`);
  }
  ask("output", { name: text("the name of an output", name), value });
  return value;
}

export function outputsOf(app: string, options?: { revision?: unknown } | string | null) {
  const pinned = options !== undefined && typeof options !== "object" ? null : options?.revision;
  const revision = pinned === undefined ? "" : text("the option revision", pinned);
  const values = new Map(Object.entries(ask("outputsOf", { name: text("the name of an app", app), revision }) as Record<string, unknown>));
  return {
    has: (name: string) => values.has(name),
    get(name: string) {
      if (!values.has(name)) {
        throw new Error(`app ${app} has no output "${name}"; it has ${[...values.keys()].join(", ") || "none"}`);
      }
      return values.get(name);
    },
  };
}

export const readText = (path: unknown) => ask("readText", { name: text("a path", path) });
export const readJSON = (path: unknown) => ask("readJSON", { name: text("a path", path) });
export const readYAML = (path: unknown) => ask("readYAML", { name: text("a path", path) });
export const readObjects = (path: unknown) => placed(ask("readObjects", { name: text("a path", path) }));
export const readDir = (path: unknown) => ask("readDir", { name: text("a path", path) });
export const exists = (path: unknown) => ask("exists", { name: text("a path", path) });

export const helm = (options: unknown) => placed(ask("helm", { value: options ?? {} }));

export const base64 = (value: unknown) => ask("base64", { value: text("the argument of base64", value) });
export const sha256 = (value: unknown) => ask("sha256", { value: text("the argument of sha256", value) });
export const toYAML = (value: unknown) => ask("toYAML", { value: encode(value ?? null) });
