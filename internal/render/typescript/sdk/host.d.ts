// The globals that the renderer defines.

/** Asks Moor for something. The request and the answer are JSON. */
declare function __host(name: string, request: string): string;

/** The key under which an object holds where it came from. */
declare const __origin: unique symbol;
