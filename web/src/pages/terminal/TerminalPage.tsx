import { useEffect, useRef, useState } from "react";
import { useSearch } from "wouter";
import { basePath } from "../../api/client";
import { Button } from "../../ui/Button";
import { ErrorNotice, Notice } from "../../ui/Notice";
import { connect, type Ending } from "./connect";
import styles from "./terminal.module.css";

/** A shell in the container that the address names. It begins only when asked for, so that a link from elsewhere starts nothing. */
export default function TerminalPage() {
  const search = useSearch();
  const query = new URLSearchParams(search);
  const screen = useRef<HTMLDivElement>(null);
  const [run, setRun] = useState(document.referrer.startsWith(`${location.origin}${basePath}/applications/`) ? 1 : 0);
  const [ending, setEnding] = useState<Ending>();
  useEffect(() => (run && screen.current ? connect(screen.current, search, setEnding) : undefined), [run, search]);
  const title = [query.get("pod"), query.get("container")].filter(Boolean).join(" / ") || "Terminal";
  const start = () => {
    setEnding(undefined);
    setRun(run + 1);
  };
  const again = <Button onClick={start}>{run ? "Open again" : "Open"}</Button>;
  return (
    <main className={styles.page}>
      <title>{`${title} · Moor`}</title>
      <div>
        <h1>{title}</h1>
        <div className="muted">
          A terminal in the namespace {query.get("namespace")}, of the application {query.get("appName")}. Secrets are not masked here.
        </div>
      </div>
      {!run && <Notice title="Open a shell in this container?" actions={again} />}
      <ErrorNotice error={ending?.error} title="The terminal has closed" actions={again} />
      {ending && !ending.error && <Notice role="status" title="The shell has ended" actions={again} />}
      <div className={styles.frame}>
        <div ref={screen} className={styles.screen} />
      </div>
    </main>
  );
}
