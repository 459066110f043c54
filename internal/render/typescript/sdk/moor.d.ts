// The SDK for programs that Moor runs. Moor supplies the code; nothing needs installing.

declare module "moor" {
  /** What JSON can hold. */
  export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json | undefined };

  /** The metadata of an object. */
  export interface Metadata {
    name?: string | undefined;
    generateName?: string | undefined;
    /** Defaults to the app's destination namespace. */
    namespace?: string | undefined;
    labels?: Record<string, string> | undefined;
    annotations?: Record<string, string> | undefined;
    finalizers?: readonly string[] | undefined;
    ownerReferences?: readonly object[] | undefined;
  }

  /** What every Kubernetes object has. The type of any kind fits it. */
  export interface KubeObject {
    apiVersion: string;
    kind: string;
    metadata?: Metadata | undefined;
  }

  /** An object of a kind that has no type of its own. */
  export interface Manifest extends KubeObject {
    metadata: Metadata;
    [field: string]: unknown;
  }

  /** A List, which stands for its items. */
  export interface List extends KubeObject {
    items: readonly Objects[];
  }

  /** Objects in arrays of any depth. `undefined`, `null` and `false` are skipped, so `isProd && object` works. */
  export type Objects = KubeObject | Manifest | List | undefined | null | false | readonly Objects[];

  /** The source's `plugin.parameters`, or the `--param` flags of `moor render`. */
  export type Params = Readonly<Record<string, string | readonly string[] | Readonly<Record<string, string>> | undefined>>;

  /** What a program is called with. Moor does not check the parameters against `P`. */
  export interface Context<P = Params> {
    readonly app: {
      readonly name: string;
      /** The destination namespace. */
      readonly namespace: string;
      readonly project: string;
      /** The commit. A program that reads it runs again for every commit. */
      readonly revision: string;
    };
    readonly cluster: {
      /** The destination's version of Kubernetes without a vendor's suffix, such as `v1.34.2`. */
      readonly version: string;
      /** Whether it serves an API, such as `cert-manager.io/v1` or `cert-manager.io/v1/Certificate`. */
      readonly has: (api: string) => boolean;
    };
    readonly params: P;
  }

  /** The default export of `moor.ts`. It must give at least one object. */
  export type Program<P = Params> = (context: Context<P>) => Objects | Promise<Objects>;

  /** Keeps objects from being deleted or replaced, by setting `moorcd.io/protect` on them. Returns its argument. */
  export function protect<T extends Objects>(objects: T): T;

  /** Applies `objects` in a later sync wave than all of `needs`, and so once those are healthy. Returns `objects`. */
  export function dependsOn<T extends Objects>(objects: T, ...needs: readonly Objects[]): T;

  /** Masks a value, or every text and number in it, in plans, diffs, statuses, events and errors. Returns its argument. */
  export function secret<T extends Json>(value: T): T;

  /** Offers a value to other apps. What was marked with `secret` stays secret for them. Returns the value. */
  export function output<T extends Json>(name: string, value: T): T;

  /** The outputs of another app. */
  export interface Outputs<T> {
    /** Returns an output, and throws if the app has none of that name. */
    get<Name extends keyof T & string>(name: Name): T[Name];
    has(name: string): boolean;
  }

  /**
   * Reads the outputs of the app `NAME` or `NAMESPACE/NAME`, at its target revision or at `revision`.
   * Moor does not check them against `T`.
   */
  export function outputsOf<T = Record<string, Json>>(app: string, options?: { readonly revision?: string | undefined }): Outputs<T>;

  // A path starts from the folder of moor.ts or, with a slash, from the repository's root.

  /** Reads a text file. */
  export function readText(path: string): string;

  /** Reads a JSON file. */
  export function readJSON(path: string): unknown;

  /** Reads a YAML file of one document. */
  export function readYAML(path: string): unknown;

  /** Reads the Kubernetes objects in a YAML or JSON file. */
  export function readObjects(path: string): Manifest[];

  /** Returns the names in a folder, sorted. */
  export function readDir(path: string): string[];

  /** Whether there is a file or a folder. */
  export function exists(path: string): boolean;

  /** One run of `helm template`. */
  export interface HelmOptions {
    /** The path of the chart's folder or, with `repo`, the chart's name. */
    chart: string;
    /** The URL of a Helm repository or an OCI registry that the app's project permits. */
    repo?: string | undefined;
    /** A version or a range. It is required with `repo`. */
    version?: string | undefined;
    /** Defaults to the app's name. */
    releaseName?: string | undefined;
    /** The release's namespace, which defaults to the app's. As in Helm, it is not written into objects. */
    namespace?: string | undefined;
    /** Paths of value files. Later ones win. */
    valueFiles?: readonly string[] | undefined;
    /** Values, which win over the files. */
    values?: object | undefined;
    skipCrds?: boolean | undefined;
    skipTests?: boolean | undefined;
  }

  /** Renders a chart. The objects can be changed before they are returned. */
  export function helm(options: HelmOptions): Manifest[];

  /** Encodes text, as UTF-8, in base64. */
  export function base64(text: string): string;

  /** Returns the SHA-256 of text, in hexadecimal. */
  export function sha256(text: string): string;

  /** Writes a value as YAML, with sorted keys. */
  export function toYAML(value: unknown): string;
}

declare module "*.yaml" {
  const value: unknown;
  export default value;
}

declare module "*.yml" {
  const value: unknown;
  export default value;
}

/** `moor render` prints these lines to standard error. The controller drops them. */
interface Console {
  log(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
}

// Only var merges with the declaration in the library DOM.
declare var console: Console;
