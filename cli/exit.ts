/** Scripts depend on these; docs/cli.md lists them. */
export const EXIT = { ok: 0, failed: 1, usage: 2, unreachable: 3, notDelivered: 4, timedOut: 5 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A failure that the user can act on. It is printed without a stack. */
export class CliError extends Error {
  constructor(
    message: string,
    readonly exitCode: ExitCode = EXIT.failed,
  ) {
    super(message);
  }
}
