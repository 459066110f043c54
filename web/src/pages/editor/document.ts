import { Document, isCollection, isMap, isScalar, isSeq, LineCounter, parseAllDocuments, type ScalarTag, type Tags, visit } from "yaml";
import { messageOf } from "../../api/error";
import { at, isTree, listAt, type Path, textAt, type Tree } from "./tree";

export type Kind = "Application" | "ApplicationSet";

export interface Problem {
  message: string;
  line?: number;
}

export type Reading = { manifest: Tree; dropped: string[]; problem?: undefined } | { problem: Problem; manifest?: undefined };

/** A change of one field. Undefined removes it. */
export type Edit = [path: Path, value: unknown];

function scalar(type: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag {
  return { tag: `tag:yaml.org,2002:${type}`, default: true, test, resolve };
}

/** kubectl reads these as YAML 1.1 does, and a file must mean the same here. */
const asKubectl = [
  scalar("bool", /^(?:[yY]|[yY]es|YES|[oO]n|ON)$/, () => true),
  scalar("bool", /^(?:[nN]|[nN]o|NO|[oO]ff|OFF)$/, () => false),
  scalar("int", /^0[0-7]+$/, (text) => parseInt(text, 8)),
];
const dialect = { merge: true, customTags: (tags: Tags) => [...asKubectl, ...tags], aliasDuplicateObjects: false };
const layout = { lineWidth: 0 };

export function toYaml(value: unknown, sorted = false): string {
  return new Document(value, { ...dialect, sortMapEntries: sorted }).toString(layout);
}

function parse(text: string) {
  const attempt = (source: string) => {
    const lines = new LineCounter();
    const all = parseAllDocuments(source, { ...dialect, lineCounter: lines, prettyErrors: false });
    const documents = all.filter(({ contents }) => contents && !(isScalar(contents) && contents.value === null));
    return { documents, error: all.flatMap(({ errors }) => errors)[0], lineOf: (offset: number) => lines.linePos(offset).line };
  };
  const plain = text
    .replace(/\r\n?/g, "\n")
    .replace(/^\uFEFF/, "")
    .replace(/\n[ \t]+$/, "\n");
  const first = attempt(plain);
  if (!first.error) return first;
  // A selection often begins in the blanks before the first line.
  const second = attempt(plain.replace(/^\s+/, (blanks) => blanks.replace(/[^\n]/g, "")));
  return second.error ? first : second;
}

/** Reads a text that holds one YAML map, or none. */
export function readMap(text: string): { map: Tree; problem?: undefined } | { problem: Problem; map?: undefined } {
  const { documents, error, lineOf } = parse(text);
  if (error) return { problem: { message: error.message, line: lineOf(error.pos[0]) } };
  if (documents[1]) return { problem: { message: "A second document begins here. Keep only one.", line: lineOf(documents[1].range[0]) } };
  try {
    // Through JSON, which refuses an alias within its own anchor.
    const map: unknown = JSON.parse(JSON.stringify(documents[0]?.toJS() ?? {}));
    return isTree(map) ? { map } : { problem: { message: "This is not a map of fields.", line: 1 } };
  } catch (error) {
    return { problem: { message: messageOf(error) } };
  }
}

const stamps = ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "ownerReferences", "selfLink"];
const unsaved: Path[] = [
  ["status"],
  ["operation"],
  ...[...stamps, "deletionTimestamp", "deletionGracePeriodSeconds"].map((key) => ["metadata", key]),
  ...["kubectl.kubernetes.io/last-applied-configuration", "argocd.argoproj.io/refresh", "argocd.argoproj.io/application-set-refresh"].map(
    (key) => ["metadata", "annotations", key],
  ),
];

/** Returns what a person may write of an object, and the names of the fields that are left out. */
export function editable(object: object, kind: Kind): { manifest: Tree; dropped: string[] } {
  const manifest: Tree = { apiVersion: "argoproj.io/v1alpha1", kind, ...structuredClone(object) };
  const found = unsaved.filter((path) => at(manifest, path) !== undefined);
  for (const path of found) Reflect.deleteProperty(at(manifest, path.slice(0, -1)) as object, String(path.at(-1)));
  const { metadata } = manifest;
  if (isTree(metadata) && isTree(metadata.annotations) && !Object.keys(metadata.annotations).length) delete metadata.annotations;
  return { manifest, dropped: found.map((path) => String(path.at(-1))) };
}

/** Reads a manifest, which may be what kubectl has printed. */
export function read(text: string, kind: Kind): Reading {
  const { map, problem } = readMap(text);
  if (problem) return { problem };
  const items = map.kind === "List" ? listAt(map, ["items"]) : [map];
  const [item] = items;
  if (items.length !== 1 || !isTree(item)) return { problem: { message: `This list must hold exactly one ${kind}.`, line: 1 } };
  if (!Object.keys(item).length) return { problem: { message: `There is no ${kind} here yet.` } };
  if (item.kind !== undefined && item.kind !== kind) {
    return { problem: { message: `The kind must be ${kind}, not ${textAt(item, ["kind"])}.`, line: lineOf(text, ["kind"]) } };
  }
  return editable(item, kind);
}

/** Returns the line of a field or, if that is missing, of the nearest one around it. */
function lineOf(text: string, path: Path): number | undefined {
  const { documents, lineOf } = parse(text);
  let node: unknown = documents[0]?.get("kind") === "List" ? documents[0].getIn(["items", 0]) : documents[0]?.contents;
  let offset: number | undefined;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    const item: unknown = isSeq(node) && typeof key === "number" ? node.items[key] : pair?.key;
    if (!isScalar(item) && !isCollection(item)) break;
    offset = item.range?.[0];
    node = pair ? pair.value : item;
  }
  return offset === undefined ? undefined : lineOf(offset);
}

/** Gives one of the server's messages the line of the first field that it names. */
export function placed(message: string, text: string): Problem {
  const named = /unknown field "([^"]+)"/.exec(message) ?? /(?:^|\s)((?:spec|metadata)(?:\.\w+|\[\d+\])+)/.exec(message);
  const path = named?.[1]?.match(/[^.[\]]+/g)?.map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  return { message, line: path && lineOf(text, path) };
}

/** These mean something even when they are empty. */
const meaningful = new Set<Path[number] | undefined>(["metadata", "spec", "source", "automated"]);

/** Changes fields of a manifest that can be read. Its other fields and its comments stay. */
export function edited(text: string, kind: Kind, edits: Edit[]): string {
  let document: Document | undefined = parse(text).documents[0];
  const aliases: unknown[] = [];
  if (document) visit(document, { Alias: (_, alias) => void aliases.push(alias) });
  // An edit of what an alias stands for would change two places.
  if (!document || aliases.length || document.get("kind") === "List") document = new Document(read(text, kind).manifest, dialect);
  for (const [path, value] of edits) {
    if (value === undefined) remove(document, path);
    else set(document, path, value);
  }
  return document.toString(layout);
}

function set(document: Document, path: Path, value: unknown) {
  for (let length = 1; length < path.length; length++) {
    const [around, list] = [path.slice(0, length), typeof path[length] === "number"];
    const node = document.getIn(around, true);
    if (!(list ? isSeq(node) : isMap(node))) document.setIn(around, document.createNode(list ? [] : {}));
    else if (isCollection(node) && !node.items.length) node.flow = false;
  }
  const node = document.getIn(path, true);
  if (isScalar(node) && typeof value !== "object") Object.assign(node, { value, type: undefined, source: undefined });
  else document.setIn(path, document.createNode(value));
}

function remove(document: Document, path: Path) {
  const around = path.slice(0, -1);
  const parent = document.getIn(around, true);
  if (!isCollection(parent) || !parent.delete(path.at(-1))) return;
  if (!parent.items.length && typeof around.at(-1) === "string" && !meaningful.has(around.at(-1))) remove(document, around);
}
