// Calls a program and hands its objects to Moor. Programs cannot import this file.

import type { Context, KubeObject, Params } from "moor";

/** An object that a program gave, not yet checked. */
type Given = Partial<KubeObject> & { items?: unknown; [__origin]?: unknown; [original]?: Given };

const { parse, stringify } = JSON;

// What JSON.stringify would drop, or turn into null or {}, is a mistake in a manifest.
function strict(this: unknown, key: string, value: unknown): unknown {
  let problem: string | false = false;
  switch (typeof value) {
    case "number":
      problem = !Number.isFinite(value) && String(value);
      break;
    case "object":
      problem = value instanceof Promise ? "a Promise" : value instanceof Map ? "a Map" : value instanceof Set && "a Set";
      break;
    case "undefined":
      problem = Array.isArray(this) && "undefined";
      break;
    case "function":
    case "symbol":
    case "bigint":
      problem = `a ${typeof value}`;
  }
  if (problem) {
    const where = Array.isArray(this) ? `item ${key} of an array` : `the field "${key}"`;
    throw new Error(`${where} is ${problem}, which JSON cannot hold`);
  }
  return value;
}

export const encode = (value: unknown) => stringify(value, strict);

export const ask = (name: string, request = {}): unknown => parse(__host(name, encode(request)));

export function flatten(value: unknown, context: string, found: Given[] = []): Given[] {
  if (value === undefined || value === null || value === false) {
    return found;
  }
  if (value instanceof Promise) {
    throw new Error(`${context} a Promise in place of an object; await it`);
  }
  if (typeof value !== "object") {
    throw new Error(`${context} a ${typeof value} in place of an object`);
  }
  const object: Given = value;
  const items = Array.isArray(value) ? value : typeof object.kind === "string" && object.kind.endsWith("List") && object.items;
  if (Array.isArray(items)) {
    items.forEach((item) => flatten(item, context, found));
  } else {
    found.push(object);
  }
  return found;
}

// A copy that is made with ... inherits this field, which leads to the object that dependsOn was given.
const original = Symbol("original");
const orders: { objects: Given[]; needs: Given[]; place: unknown }[] = [];

export function noteOrder(objects: Given[], needs: Given[]) {
  for (const object of [...objects, ...needs]) {
    Reflect.set(object, original, object);
  }
  orders.push({ objects, needs, place: ask("place") });
}

const nameOf = (object: Given) => object.metadata?.name ?? object.metadata?.generateName;
const keyOf = (object: Given) => stringify([object.apiVersion, object.kind, object.metadata?.namespace, nameOf(object)]);

// Turns the objects in orders into positions among those returned: their own, or else those of their copies.
function resolveOrders(returned: Given[]) {
  const indexBy = (key: (object: Given) => unknown) => {
    const index = new Map<unknown, number[]>();
    returned.forEach((object, i) => index.get(key(object))?.push(i) ?? index.set(key(object), [i]));
    return index;
  };
  const [same, copies, named] = [indexBy((object) => object), indexBy((object) => object[original]), indexBy(keyOf)];
  const find = (object: Given) => same.get(object) ?? copies.get(object) ?? named.get(keyOf(object)) ?? [];
  return orders.map(({ objects, needs, place }) => ({
    place,
    objects: objects.flatMap(find),
    needs: needs.flatMap(find),
    missing: needs.filter((need) => find(need).length === 0).map((need) => `${String(need.kind)} ${String(nameOf(need))}`),
  }));
}

function finish(result: unknown): string {
  const returned = flatten(result, "the program returned");
  const objects = returned.map((object) => {
    const at = object[__origin];
    const entry = typeof at === "number" ? { offset: at } : { origin: at };
    try {
      return { ...entry, json: encode(object) };
    } catch (error) {
      return { ...entry, problem: describe(error).message };
    }
  });
  return stringify({ objects, orders: orders.length > 0 ? resolveOrders(returned) : [] });
}

function newContext(): Context {
  const { name, namespace, params } = ask("context") as { name: string; namespace: string; params: Params };
  const variable = (name: string) => ask("variable", { name }) as string;
  return {
    params,
    app: {
      name,
      namespace,
      get project() {
        return variable("ARGOCD_APP_PROJECT_NAME");
      },
      get revision() {
        return variable("ARGOCD_APP_REVISION");
      },
    },
    cluster: {
      get version() {
        return ask("kubeVersion") as string;
      },
      has: (api) => ask("hasAPI", { name: api }) as boolean,
    },
  };
}

const isData = (value: unknown): boolean => typeof value === "object" && !(value instanceof Error);
const show = (value: unknown) => (isData(value) ? stringify(value) : String(value));

function describe(thrown: unknown) {
  if (!(thrown instanceof Error)) {
    return { message: `the program threw ${show(thrown)}`, stack: "" };
  }
  const message: unknown = thrown.message; // A program may have set it to anything.
  return { message: thrown.name === "Error" && thrown.message ? String(message) : String(thrown), stack: String(thrown.stack) };
}

const print = (...values: unknown[]) => void ask("print", { value: values.map(show).join(" ") });
Object.assign(globalThis, {
  console: { log: print, warn: print, error: print, info: print, debug: print },
  __describe: (thrown: unknown) => stringify(describe(thrown)),
});

// Returns the report as JSON, or a Promise of it.
export function run(module: { default?: (context: Context) => unknown }) {
  if (typeof module.default !== "function") {
    throw new Error("it must export a function that returns the objects: export default () => [...]");
  }
  const result = module.default(newContext());
  return result instanceof Promise ? result.then(finish) : finish(result);
}
