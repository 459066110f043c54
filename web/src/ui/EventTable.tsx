import { Info, TriangleAlert } from "lucide-react";
import type { Schema } from "../api/types";
import { Badge } from "./Status";
import { type Column, Table } from "./Table";
import { Time } from "./Time";

type Event = Schema<"core.Event">;

function lastSeen(event: Event) {
  return event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata?.creationTimestamp;
}

const columns: Column<Event>[] = [
  {
    title: "Reason",
    sortBy: (event) => event.reason,
    cell: ({ type, reason }) => (
      <Badge plain tone={type === "Warning" ? "warn" : "neutral"} icon={type === "Warning" ? TriangleAlert : Info} title={type}>
        {reason}
      </Badge>
    ),
  },
  { title: "Message", cell: (event) => <span className="wrap">{event.message}</span> },
  { title: "Count", cell: (event) => event.series?.count ?? event.count ?? 1 },
  { title: "Last seen", sortBy: lastSeen, cell: (event) => <Time at={lastSeen(event)} /> },
];

/** Takes Events in the API's order, and shows the newest first. */
export function EventTable({ events }: { events: Event[] }) {
  return <Table label="Events" rows={events.toReversed()} columns={columns} rowKey={(event) => event.metadata?.uid ?? ""} />;
}
