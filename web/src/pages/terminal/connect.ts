import "@xterm/xterm/css/xterm.css";

import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { basePath, doubtSession } from "../../api/client";

export interface Ending {
  error?: string;
}

interface Message {
  operation: string;
  data?: string;
  rows?: number;
  cols?: number;
}

const normalClosure = 1000;

/** Draws a terminal and joins it to the shell that a query names. It returns what ends both. */
export function connect(screen: HTMLElement, query: string, ended: (ending: Ending) => void): () => void {
  const { fontFamily, color, backgroundColor } = getComputedStyle(screen);
  const terminal = new Terminal({
    fontFamily,
    fontSize: 13,
    theme: { foreground: color, background: backgroundColor },
    minimumContrastRatio: 4.5,
    // Output is text: an escape sequence makes no link that leads anywhere.
    linkHandler: { activate: () => undefined },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(screen);

  const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${basePath}/terminal?${query}`);
  const send = (message: Message) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
  const resize = () => {
    fit.fit();
    send({ operation: "resize", rows: terminal.rows, cols: terminal.cols });
  };
  const sizes = new ResizeObserver(resize);
  sizes.observe(screen);
  terminal.onData((data) => {
    send({ operation: "stdin", data });
  });
  let error: string | undefined;
  socket.onopen = () => {
    resize();
    terminal.focus();
  };
  socket.onmessage = (event: MessageEvent<string>) => {
    const { operation, data = "" } = JSON.parse(event.data) as Message;
    if (operation === "error") error = data;
    else terminal.write(data);
  };
  socket.onclose = ({ code }) => {
    if (code !== normalClosure)
      error ??= "The connection was refused or has broken. A proxy must pass WebSockets on, and exec.enabled be set.";
    // The terminal keeps the Tab key for the shell, and now has none.
    terminal.attachCustomKeyEventHandler(() => false);
    if (error) doubtSession();
    ended({ error });
  };
  return () => {
    socket.onclose = socket.onmessage = null;
    socket.close();
    sizes.disconnect();
    terminal.dispose();
  };
}
