export const LIVE = { refetchInterval: 3000 };

/** For what is summed from the roll-ups. */
export const LEISURELY = { refetchInterval: 15_000 };
