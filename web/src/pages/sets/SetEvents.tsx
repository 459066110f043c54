import { History } from "lucide-react";
import type { AppRef } from "../../api/app";
import { hooks } from "../../api/client";
import { EventTable } from "../../ui/EventTable";
import { Empty, Loaded } from "../../ui/States";

export function SetEvents({ name, namespace }: AppRef) {
  const params = { path: { name }, query: { appsetNamespace: namespace } };
  const events = hooks.useQuery("get", "/api/v1/applicationsets/{name}/events", { params }, { refetchInterval: 5000 });
  return (
    <Loaded query={events}>
      {({ items }) =>
        items?.length ? (
          <EventTable events={items} />
        ) : (
          <Empty icon={History} title="No recent events">
            Kubernetes keeps them for about an hour.
          </Empty>
        )
      }
    </Loaded>
  );
}
