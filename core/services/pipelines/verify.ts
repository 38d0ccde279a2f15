// Asks the sources about a definition before it is saved.
import { asSubquery, bind, blanksOf } from '../../domain/pipelines/job';
import { sourceOf, statementsOf, type Step, type Tasks } from '../../domain/pipelines/definition';
import { Refusal, type FieldError } from '../../domain/refusal';
import type { Edit } from '../../domain/setting-edits';
import { connectionUrl, type Source } from '../../domain/source';
import { findSyntaxFault, hasProcedure } from '../../store/pipelines/source-sql';
import { secretKey } from '../../store/settings';
import { SourceConnection } from '../../store/sources/connection';
import type { Core } from '../core';

const PATIENCE_MS = 5000;

async function faultsOfStep(connection: SourceConnection, source: string, step: Step): Promise<FieldError[]> {
  const faults: FieldError[] = [];
  if (step.call && !(await hasProcedure(connection, step.call))) {
    const message = `names ${step.call}, and source "${source}" has no such procedure (params jsonb, INOUT code int, INOUT message text)`;
    faults.push({ field: 'call', message });
  }
  // Only the grammar, since a table may be made by an earlier step.
  for (const [field, sql] of statementsOf(step)) {
    const { text, values } = bind(sql, Object.fromEntries(blanksOf(sql).map((name) => [name, null])));
    const whole = field === 'sql' ? text : `SELECT FROM ${asSubquery(text)} t`;
    const message = await findSyntaxFault(connection, whole, field === 'sql' && values.length === 0);
    if (message) faults.push({ field, message });
  }
  return faults;
}

/**
 * A source that cannot be reached is taken on trust, so that its outage stops no change of settings.
 * `given` holds the sources that are being saved along with the definition.
 */
async function findSourceFaults(core: Core, tasks: Tasks, given: Map<string, Source>): Promise<FieldError[]> {
  const { settings, secrets } = core.cache.stored;
  const steps = [...tasks.steps.entries()].filter(([, step]) => !step.disabled);
  const checks = [...new Set(steps.map(([, step]) => sourceOf(tasks, step)))].map(async (name) => {
    const [source, sealed] = [given.get(name) ?? settings.sources.get(name), secrets.get(secretKey('sources', name))];
    const faults: FieldError[] = [];
    if (!source) return faults;
    let connection: SourceConnection | undefined;
    const impatience = setTimeout(() => connection?.abort(), PATIENCE_MS);
    try {
      const password = source.password ?? (sealed && core.vault.open(sealed));
      connection = new SourceConnection(connectionUrl({ url: source.url, password }), core.name);
      await connection.open();
      for (const [position, step] of steps.filter(([, one]) => sourceOf(tasks, one) === name)) {
        for (const { field, message } of await faultsOfStep(connection, name, step)) {
          faults.push({ field: `steps.${position}.${field}`, message: `(step "${step.name}") ${message}` });
        }
      }
    } catch {
      // The first run says what is wrong with the source.
    }
    await connection?.close();
    clearTimeout(impatience);
    return faults;
  });
  return (await Promise.all(checks)).flat();
}

/** Refuses steps that name a procedure that does not exist, or whose SQL does not parse. */
export async function verifyTasks(
  core: Core,
  tasks: Tasks,
  given = new Map<string, Source>(),
  prefix = '',
): Promise<void> {
  const errors = (await findSourceFaults(core, tasks, given)).map(({ field, message }) => ({
    field: prefix + field,
    message,
  }));
  if (errors.length > 0) throw Refusal.ofAll(errors);
}

export async function verifyPipelines(
  core: Core,
  edits: Edit[],
  prefixOf = (_name: string): string => '',
): Promise<void> {
  const saved = (wanted: Edit['kind']): Edit[] => edits.filter(({ kind, after }) => kind === wanted && after);
  const sources = new Map(
    saved('sources').map(({ name, after, password }) => [name, { ...(after as Source), password }]),
  );
  for (const { name, after } of saved('pipelines')) await verifyTasks(core, after as Tasks, sources, prefixOf(name));
}
