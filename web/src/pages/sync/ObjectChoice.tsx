import { useState } from "react";
import type { Application } from "../../api/types";
import { count } from "../../text/format";
import { Checkbox, SearchBox } from "../../ui/Field";
import { idOf } from "../application/objects";
import { Limited } from "./Limited";
import styles from "./plan.module.css";
import { choicesOf, type Resource } from "./request";

/** Picks the objects of a partial sync. */
export function ObjectChoice({ app, chosen, onChange }: { app: Application; chosen: Resource[]; onChange: (chosen: Resource[]) => void }) {
  const [search, setSearch] = useState("");
  const keys = new Set(chosen.map(idOf));
  // Fixed at first, so that no box moves under the pointer.
  const [choices] = useState(() => choicesOf(app).sort((a, b) => Number(keys.has(idOf(b.resource))) - Number(keys.has(idOf(a.resource)))));
  const found = choices.filter(({ resource }) => idOf(resource).toLowerCase().includes(search.trim().toLowerCase()));
  const namespaces = new Set(choices.map(({ resource }) => resource.namespace).filter(Boolean)).size;
  return (
    <div role="group" aria-label="Objects to sync" className="stack tight">
      <div className="row">
        <p className="muted small grow">
          {count(chosen.length, "object is", "objects are")} chosen. A sync of chosen objects runs no hooks.
        </p>
        {choices.length > 12 && <SearchBox label="Find an object" value={search} onChange={setSearch} />}
      </div>
      <Limited items={found} first={100}>
        {(shown) => (
          <div className={styles.choices}>
            {shown.map(({ resource, differs }) => (
              <Checkbox
                key={idOf(resource)}
                label={
                  <>
                    {resource.kind} {namespaces > 1 && resource.namespace && `${resource.namespace}/`}
                    {resource.name} {!differs && <span className="muted small">in sync</span>}
                  </>
                }
                checked={keys.has(idOf(resource))}
                onChange={(on) => {
                  onChange(on ? [...chosen, resource] : chosen.filter((other) => idOf(other) !== idOf(resource)));
                }}
              />
            ))}
          </div>
        )}
      </Limited>
    </div>
  );
}
