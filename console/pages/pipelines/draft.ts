// A pipeline as its form holds it. A step keeps what was typed for other kinds, until it is saved.
import { filled, refusalOf, type Body } from '../../kit';
import { editorText } from './texts';
import { withKind, type Pipeline } from './words';

type Definition = Body<'/v1/pipelines/{name}', 'put'>;
export type DraftStep = ReturnType<typeof withKind>;
export type Draft = Omit<Pipeline, 'params' | 'steps'> & { params: string; steps: DraftStep[] };

export function newStep(steps: DraftStep[]): DraftStep {
  const stage = Math.max(0, ...steps.map((step) => step.stage || 0)) + 1;
  return { name: `step-${stage}`, stage, kind: 'call' } as DraftStep;
}

export const draftOf = (pipeline?: Pipeline): Partial<Draft> => ({
  ...pipeline,
  params: JSON.stringify(pipeline?.params ?? {}, null, 2),
  steps: pipeline?.steps.map(withKind) ?? [newStep([])],
});

function stepOf(draft: DraftStep): Definition['steps'][number] {
  const { kind = 'call', call, sql, http, wait = {}, campaign = {}, forEach, parallel, commitsItself, ...rest } = draft;
  const work = {
    call: { call, forEach, parallel, commitsItself },
    sql: { sql, forEach, parallel, commitsItself },
    http: { http, forEach, parallel },
    wait: { wait },
    campaign: { campaign },
  };
  return filled({ ...rest, ...work[kind] }) as Definition['steps'][number];
}

function paramsOf(json: string): Definition['params'] {
  try {
    return JSON.parse(json.trim() || '{}') as Definition['params'];
  } catch {
    throw refusalOf('params', editorText('notJson'));
  }
}

export const definitionOf = ({ name: _name, params, steps, schedule, ...rest }: Draft): Definition => ({
  ...filled({ ...rest, schedule: schedule?.cron ? schedule : undefined }),
  params: paramsOf(params),
  steps: steps.map(stepOf),
});
