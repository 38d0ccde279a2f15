// Limits are counted in the transaction that stores the messages, so they hold across processes and crashes.
import { Allowance, hasLimits, type Client } from '../domain/client';
import type { Rules } from '../domain/rules';
import { lockUsage, writeUsage } from '../store/clients';
import type { Transaction } from '../store/database';

/** Locks the usage of those senders that have a limit. The others cost no statement. */
export async function takeAllowances(
  tx: Transaction,
  rules: Rules,
  senders: string[],
): Promise<Map<string, Allowance>> {
  const { clients } = rules.settings;
  const limited = [...new Set(senders)].filter((name) => hasLimits(clients.get(name)));
  const rows = limited.length > 0 ? await lockUsage(tx, limited) : [];
  // Taken after the wait for the lock, so that it is never before the last holder's.
  const now = Date.now();
  return new Map(
    rows.map(({ client, ...usage }) => [client, new Allowance(clients.get(client) as Client, usage, rules.zone, now)]),
  );
}

export function saveAllowances(tx: Transaction, allowances: Map<string, Allowance>): void {
  for (const [client, { usage }] of allowances) writeUsage(tx, client, usage);
}

/** Spends the quota for a whole campaign, or refuses. */
export async function spendQuota(tx: Transaction, rules: Rules, sender: string, messages: number): Promise<void> {
  const allowances = await takeAllowances(tx, rules, [sender]);
  const refusal = allowances.get(sender)?.spendQuota(messages);
  if (refusal) throw refusal;
  saveAllowances(tx, allowances);
}
