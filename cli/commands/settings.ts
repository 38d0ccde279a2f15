import type { Command } from 'commander';

export const settingsCommands: ((program: Command) => void)[] = [];
