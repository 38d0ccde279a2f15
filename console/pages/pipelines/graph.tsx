import {
  ArrowDownOutlined,
  CheckCircleFilled,
  ClockCircleOutlined,
  CloseCircleFilled,
  CodeOutlined,
  FunctionOutlined,
  GlobalOutlined,
  HourglassOutlined,
  LoadingOutlined,
  MinusCircleOutlined,
  NotificationOutlined,
  StopOutlined,
} from '@ant-design/icons';
import { Fragment } from 'react';
import { COLORS, formatDuration } from '../../kit';
import { t } from './texts';
import { kindText, stateText, TONES, unitCount, type Kind, type Step, type Unit } from './words';

const KIND_ICONS = {
  call: FunctionOutlined,
  sql: CodeOutlined,
  http: GlobalOutlined,
  wait: HourglassOutlined,
  campaign: NotificationOutlined,
};

const STATE_ICONS = {
  pending: ClockCircleOutlined,
  running: LoadingOutlined,
  waiting: HourglassOutlined,
  succeeded: CheckCircleFilled,
  failed: CloseCircleFilled,
  skipped: MinusCircleOutlined,
  canceled: StopOutlined,
};

const BAR: Unit['status'][] = ['succeeded', 'failed', 'unknown', 'committing', 'running', 'pending'];

export interface GraphStep {
  name: string;
  stage: number;
  serial?: boolean;
  disabled?: boolean;
  kind?: Kind;
  /** How it is doing in a run. */
  live?: Step;
  /** The API has refused its definition. */
  refused?: boolean;
}

function Units({ step }: { step: Step }) {
  const { succeeded: done = 0, failed, unknown } = step.byStatus;
  return (
    <>
      <span className="bar">
        {BAR.filter((status) => step.byStatus[status]).map((status) => (
          <i
            key={status}
            style={{
              flexGrow: step.byStatus[status],
              background: status === 'pending' ? 'none' : COLORS[TONES[status]],
            }}
          />
        ))}
      </span>
      <small className="muted">
        {[
          t('progress', { done, total: unitCount(step) }),
          failed && t('failedUnits', { count: failed }),
          unknown && t('unknownUnits', { count: unknown }),
        ]
          .filter(Boolean)
          .join(' · ')}
      </small>
    </>
  );
}

function Node({ step, chosen, onClick }: { step: GraphStep; chosen: boolean; onClick: () => void }) {
  const { name, kind = 'call', live, disabled, refused } = step;
  const Icon = refused ? CloseCircleFilled : live ? STATE_ICONS[live.status] : KIND_ICONS[kind];
  const tone = refused ? 'bad' : live && TONES[live.status];
  return (
    <button type="button" className={`node ${tone ?? ''}`} aria-pressed={chosen} onClick={onClick}>
      <Icon aria-hidden style={{ color: tone ? COLORS[tone] : 'var(--muted)' }} />
      <b>{disabled ? <s>{name}</s> : name}</b>
      <small className="muted">
        {[
          live && stateText(live.status),
          live?.durationMs === undefined ? kindText(kind) : formatDuration(live.durationMs),
        ]
          .filter(Boolean)
          .join(' · ')}
      </small>
      {live && unitCount(live) > 1 && <Units step={live} />}
    </button>
  );
}

interface GraphProps {
  steps: GraphStep[];
  /** A place in `steps`. */
  chosen?: number;
  onChoose: (place: number) => void;
}

/** Stages follow each other along the arrows, and the steps in one box run together. */
export function Graph({ steps, chosen, onChoose }: GraphProps) {
  const stages = [...new Set(steps.map(({ stage }) => stage))].sort((a, b) => a - b);
  return (
    <ol className="graph" aria-label={t('stages')}>
      {stages.map((stage) => (
        <li key={stage}>
          <small className="muted">{t('stage', { n: stage })}</small>
          <div className="stage">
            {[...steps.entries()]
              .filter(([, step]) => step.stage === stage)
              .map(([place, step], index, own) => (
                <Fragment key={place}>
                  {index > 0 && (step.serial || own[index - 1]?.[1].serial) && (
                    <ArrowDownOutlined aria-label={t('then')} className="then" />
                  )}
                  <Node step={step} chosen={place === chosen} onClick={() => onChoose(place)} />
                </Fragment>
              ))}
          </div>
        </li>
      ))}
    </ol>
  );
}
