import { BellOff } from "lucide-react";
import { refOf } from "../../api/app";
import { hooks } from "../../api/client";
import type { Application } from "../../api/types";
import { EventTable } from "../../ui/EventTable";
import { Empty, Loaded } from "../../ui/States";
import type { AppObject } from "./objects";
import { useRenewal } from "./useRenewal";

/** The Events of an app or of one of its objects, the newest first. */
export function Events({ app, object, version }: { app: Application; object?: AppObject; version: string }) {
  const { name, namespace } = refOf(app);
  const query = { appNamespace: namespace, resourceUID: object?.uid, resourceName: object?.name, resourceNamespace: object?.namespace };
  const params = { path: { name }, query };
  const events = hooks.useQuery("get", "/api/v1/applications/{name}/events", { params }, { refetchInterval: 10_000, gcTime: 0 });
  useRenewal(events, version);
  return (
    <Loaded query={events}>
      {({ items }) =>
        items?.length ? (
          <EventTable events={items} />
        ) : (
          <Empty icon={BellOff} title="No events">
            Kubernetes keeps an event for about an hour.
          </Empty>
        )
      }
    </Loaded>
  );
}
