const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** One Ctrl-C arrives twice under npm: from the terminal, and passed on. */
const ECHO_MS = 1000;

/** Resolves when we are asked to stop, or our parent has gone. A later request calls `onInsist`. */
export function stopRequested(onInsist: () => void = () => process.exit(1)): Promise<void> {
  return new Promise((resolve) => {
    let firstAt: number | undefined;
    for (const signal of SIGNALS) {
      process.on(signal, () => {
        firstAt ??= performance.now();
        if (performance.now() - firstAt > ECHO_MS) onInsist();
        resolve();
      });
    }
    // Only a parent that opened a message channel to us is watched.
    if (process.send && !process.connected) resolve();
    process.once('disconnect', resolve);
  });
}

/** Tells a parent that opened a message channel that we have started. */
export function reportReady(): void {
  if (process.connected) process.send?.('ready', undefined, undefined, () => {});
}
