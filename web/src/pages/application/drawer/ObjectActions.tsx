import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { api, reply } from "../../../api/client";
import { messageOf } from "../../../api/error";
import { ask, policyObject, useMayOnApp } from "../../../api/rights";
import { useSession } from "../../../api/session";
import type { Application, Schema } from "../../../api/types";
import { Button } from "../../../ui/Button";
import { Menu } from "../../../ui/Menu";
import { SyncDialog } from "../../sync/SyncDialog";
import { type AppObject, infoOf, isPod, keyOf } from "../objects";
import { isLocal } from "../standing";
import { objectParams } from "../useManifest";
import { useMaySync } from "../useMaySync";
import { useRenewal } from "../useRenewal";
import { DeleteObjectDialog } from "./DeleteObjectDialog";
import { labelOf, RunActionDialog } from "./RunActionDialog";
import { TerminalLinks } from "./TerminalLinks";

type Action = Schema<"rpc.ResourceAction">;

/** Reads the actions that an object offers and that the user may run. */
function useActions(app: Application, object: AppObject, enabled: boolean) {
  const { controllerNamespace } = useSession().settings;
  const params = objectParams(app, object);
  const on = policyObject(app.spec?.project || "default", params.query.appNamespace, params.path.name, controllerNamespace);
  const query = useQuery({
    queryKey: ["actions", params, on],
    queryFn: async ({ signal }): Promise<Action[]> => {
      const { actions = [] } = await reply(api.GET("/api/v1/applications/{name}/resource/actions", { params, signal }));
      const rights = actions.map(({ name = "" }) => `action/${object.group}/${object.kind}/${name}`);
      const answers = rights.length ? await ask(rights.map((action) => ({ resource: "applications", action, object: on }))) : [];
      return actions.filter((_, index) => answers[index]);
    },
    enabled,
    gcTime: 0,
  });
  useRenewal(query, object.node?.resourceVersion ?? "");
  return query;
}

/** What the user may do to one object. `owned` is all that is below it. */
export function ObjectActions({ app, object, owned }: { app: Application; object: AppObject; owned: AppObject[] }) {
  const [dialog, setDialog] = useState<"sync" | "delete" | Action>();
  const editable = Boolean(object.uid) && !isLocal(app) && !infoOf(object, "Not shown");
  const maySync = useMaySync(app) && Boolean(object.status) && object.mark !== "hook";
  // Moor never deletes a CRD.
  const mayDelete =
    useMayOnApp(app, `delete/${object.id}`) && editable && !object.id.startsWith("apiextensions.k8s.io/CustomResourceDefinition/");
  const actions = useActions(app, object, editable);
  const open = (which: typeof dialog) => () => {
    setDialog(which);
  };
  const close = open(undefined);
  return (
    <div className="row">
      {editable && actions.error && <span className="muted small">Its actions cannot be listed: {messageOf(actions.error)}</span>}
      {editable && isPod(object) && <TerminalLinks app={app} pod={object} />}
      {maySync && <Button onClick={open("sync")}>Sync this object</Button>}
      <Menu
        label="Actions"
        content="Actions"
        items={[
          ...((editable ? actions.data : undefined) ?? []).map((action) => ({
            label: labelOf(action),
            disabled: action.disabled,
            onSelect: open(action),
          })),
          mayDelete && { label: "Delete", icon: Trash2, danger: true, onSelect: open("delete") },
        ]}
      />
      {dialog === "sync" && <SyncDialog app={app} resources={[keyOf(object.id)]} onClose={close} />}
      {dialog === "delete" && <DeleteObjectDialog app={app} object={object} owned={owned} onClose={close} />}
      {typeof dialog === "object" && <RunActionDialog app={app} object={object} action={dialog} onClose={close} />}
    </div>
  );
}
