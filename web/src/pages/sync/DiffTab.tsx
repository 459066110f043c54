import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleCheck, SearchX } from "lucide-react";
import { useState } from "react";
import { appParams, refOf } from "../../api/app";
import { api, reply } from "../../api/client";
import type { Application, Schema } from "../../api/types";
import { count, shortRevision } from "../../text/format";
import { SearchBox } from "../../ui/Field";
import { Empty, Loaded } from "../../ui/States";
import { Badge } from "../../ui/Status";
import { idOf } from "../application/objects";
import { syncedAt } from "./cause";
import styles from "./diff.module.css";
import { Limited } from "./Limited";
import { ObjectDiffView } from "./ObjectDiffView";
import { ObjectName } from "./ObjectName";
import { markOf } from "./request";

export function DiffTab({ app }: { app: Application }) {
  const ref = refOf(app);
  const query = useQuery({
    queryKey: ["diff", ref, markOf(app)],
    queryFn: ({ signal }) => reply(api.GET("/api/v1/applications/{name}/diff", { params: appParams(ref), signal })),
    placeholderData: keepPreviousData,
    gcTime: 0,
    // A second edit of an object that differs already leaves the app's status as it is.
    refetchInterval: 10_000,
  });
  return (
    <Loaded query={query} what="Comparing with Git">
      {(diff) => <Differences diff={diff} gitUnmoved={syncedAt(app, diff.revisions)} />}
    </Loaded>
  );
}

const states = new Map([
  ["missing", "Only in Git"],
  ["extra", "Only in the cluster"],
]);

function Differences({ diff: { objects = [], revisions = [] }, gitUnmoved }: { diff: Schema<"rpc.Diff">; gitUnmoved: boolean }) {
  const [search, setSearch] = useState("");
  const at = revisions.map((revision) => shortRevision(revision)).join(", ");
  if (!objects.length) {
    return (
      <Empty icon={CircleCheck} title="Nothing differs">
        The cluster matches Git at {at}.
      </Empty>
    );
  }
  const drifted = objects.filter(({ fields }) => fields?.some(({ drift }) => drift));
  const found = [...new Set([...drifted, ...objects])].filter((object) => idOf(object).toLowerCase().includes(search.trim().toLowerCase()));
  return (
    <>
      <div className="row">
        <p className={styles.summary}>
          <strong>{count(objects.length, "object differs", "objects differ")}</strong> from Git at <code>{at}</code>.{" "}
          {drifted.length > 0 && `${count(drifted.length, "was", "were")} changed in the cluster.`}
        </p>
        {(objects.length > 5 || search) && <SearchBox label="Find an object" value={search} onChange={setSearch} />}
      </div>
      {!found.length && <Empty icon={SearchX} title="No object that differs has this name" />}
      <Limited items={found} first={30}>
        {(shown) =>
          shown.map((object) => (
            <section key={idOf(object)} aria-label={`${object.kind ?? ""} ${object.name ?? ""}`} className={styles.object}>
              <header className="row">
                <ObjectName object={object} />
                {states.has(object.state ?? "") && <Badge>{states.get(object.state ?? "")}</Badge>}
              </header>
              <ObjectDiffView diff={object} gitUnmoved={gitUnmoved} />
            </section>
          ))
        }
      </Limited>
    </>
  );
}
