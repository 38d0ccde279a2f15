import { Loop } from '../core/runtime/loop';
import type { Core } from '../core/services/core';
import { hasWork } from '../core/store/archives/records';
import { ARCHIVES, TASK_QUEUES } from '../workflows/contract';
import { keepMonthlySchedule } from './schedules';
import type { Temporal } from './temporal';

export function startArchiveLoops(core: Core, temporal: Temporal): Loop[] {
  const relaying = new Loop('starting work on the archives', { everyMs: 1000 }, async () => {
    if (!temporal.connected || !(await hasWork(core.db))) return;
    await temporal.call(({ workflow }) =>
      workflow.start('archives', {
        workflowId: ARCHIVES,
        taskQueue: TASK_QUEUES.urgent,
        args: [{ requested: true }],
        workflowIdConflictPolicy: 'USE_EXISTING',
      }),
    );
  });
  // On the 2nd, the last month has ended in UTC whatever the platform's zone.
  const calendar = { dayOfMonth: 2, hour: 3 };
  return [
    relaying,
    keepMonthlySchedule(temporal, {
      scheduleId: ARCHIVES,
      workflowType: 'archives',
      calendar,
      timezone: core.zone.name,
    }),
  ];
}
