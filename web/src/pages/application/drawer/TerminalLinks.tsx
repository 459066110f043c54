import { SquareTerminal } from "lucide-react";
import { refOf } from "../../../api/app";
import { basePath } from "../../../api/client";
import { useMayOnApp } from "../../../api/rights";
import { useSession } from "../../../api/session";
import type { Application } from "../../../api/types";
import { buttonClass } from "../../../ui/Button";
import { containersOf, type PodManifest } from "../logs/sources";
import type { AppObject } from "../objects";
import { useManifest } from "../useManifest";

/** A link to a terminal in each of a pod's containers. A tab of its own keeps the shell while its user looks at other pages. */
export function TerminalLinks({ app, pod }: { app: Application; pod: AppObject }) {
  const { execEnabled } = useSession().settings;
  const offered = useMayOnApp(app, "create", "exec") && execEnabled;
  const { spec }: PodManifest = useManifest(app, offered ? pod : undefined).data ?? {};
  const { names } = containersOf({ spec: { containers: spec?.containers } });
  const { name: appName, namespace: appNamespace } = refOf(app);
  return names.map((container) => {
    const search = new URLSearchParams({ appName, appNamespace, namespace: pod.namespace, pod: pod.name, container });
    return (
      <a key={container} href={`${basePath}/shell?${search.toString()}`} target="_blank" rel="noopener" className={buttonClass()}>
        <SquareTerminal size={15} />
        {names.length > 1 ? `Terminal: ${container}` : "Terminal"}
      </a>
    );
  });
}
