// What a definition says of other settings.
import type { FieldError } from '../refusal';
import type { SettingsAndMore } from '../rules';
import type { AllSettings } from '../settings';
import { hasTemplate } from '../template';
import type { Tasks } from './definition';

/** Whether `name` is reached by going upstream from `from`. */
function leadsTo({ pipelines }: AllSettings, from: string, name: string): boolean {
  const reached = new Set([from]);
  for (const one of reached) for (const upstream of pipelines.get(one)?.after ?? []) reached.add(upstream);
  return reached.has(name);
}

export function referenceFault(
  tasks: Tasks & { after?: string[]; clients?: string[] },
  name: string,
  settings: SettingsAndMore,
): FieldError | undefined {
  const { source, steps, after = [], clients = [] } = tasks;
  const templates = { has: (reference: string) => hasTemplate(settings.templates, reference) };
  const named = [
    ['source', source, settings.sources] as const,
    ...steps.flatMap((step, position) => [
      [`steps.${position}.source`, step.source, settings.sources] as const,
      [`steps.${position}.campaign.category`, step.campaign?.category, settings.categories] as const,
      [`steps.${position}.campaign.template`, step.campaign?.template, templates] as const,
    ]),
    ...after.map((upstream) => ['after', upstream, settings.pipelines] as const),
    ...clients.map((client) => ['clients', client, settings.clients] as const),
  ];
  const [field, unknown] = named.find(([, one, known]) => one !== undefined && !known.has(one)) ?? [];
  if (field) return { field, message: `names "${unknown}", which does not exist` };
  const free = steps.findIndex(
    ({ campaign }) => campaign?.text && settings.categories.get(campaign.category)?.requireTemplate,
  );
  if (free >= 0)
    return {
      field: `steps.${free}.campaign.template`,
      message: 'is required: its category sends only approved templates',
    };
  const circular = after.find((upstream) => leadsTo(settings, upstream, name));
  return circular ? { field: 'after', message: `names "${circular}", which in turn waits for "${name}"` } : undefined;
}
