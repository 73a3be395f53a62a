/** The parameters of the server's notification `certes/status`. */
export interface Status {
  readonly uri: string;
  /** The version of the text that it is about. */
  readonly version: number;
  readonly state: keyof typeof ICONS;
  readonly message: string;
  readonly refuted: number;
  readonly vacuous: number;
}

/** What the status bar shows. */
export interface Look {
  readonly text: string;
  readonly tooltip: string;
  readonly alarm: "error" | "warning" | undefined;
}

const ICONS = {
  unverified: "circle-large-outline",
  running: "sync~spin",
  holds: "pass",
  vacuous: "warning",
  refuted: "error",
  rejected: "error",
  unknown: "question",
  unsupported: "question",
  empty: "circle-slash",
} as const;

/** How a text of this version stands. A status of another version says nothing of it. */
export function look(status: Status | undefined, version: number): Look {
  if (status?.version !== version) {
    return { text: `$(${ICONS.unverified}) unverified`, tooltip: "Certes: save to verify", alarm: undefined };
  }
  const isBad = status.state === "rejected" || status.refuted > 0;
  const isDoubtful = status.state === "unknown" || status.state === "unsupported" || status.vacuous > 0;
  return {
    text: `$(${ICONS[status.state]}) ${status.state}`,
    tooltip: `Certes: ${status.message}`,
    alarm: isBad ? "error" : isDoubtful ? "warning" : undefined,
  };
}
