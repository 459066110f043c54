import { History } from "lucide-react";
import { hooks } from "../../../api/client";
import { EventTable } from "../../../ui/EventTable";
import { Empty, Loaded } from "../../../ui/States";
import { polled } from "../polling";

export function Events({ name }: { name: string }) {
  const query = hooks.useQuery("get", "/api/v1/projects/{name}/events", { params: { path: { name } } }, polled);
  return (
    <Loaded query={query}>
      {({ items }) =>
        items?.length ? (
          <EventTable events={items} />
        ) : (
          <Empty icon={History} title="No recent events">
            Kubernetes usually keeps an event for an hour.
          </Empty>
        )
      }
    </Loaded>
  );
}
