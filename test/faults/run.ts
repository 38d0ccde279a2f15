/** The flags of the chaos run and the fuzzers. Without minutes, each makes its short run. */
export const SEED = Number(process.env.FAULT_SEED ?? 1);
export const MINUTES = Number(process.env.FAULT_MINUTES ?? 0);

/** Unlike `console`, this is not held back until a test ends, so a run that hangs has said where. */
export const say = (line: string) => process.stderr.write(`${line}\n`);
