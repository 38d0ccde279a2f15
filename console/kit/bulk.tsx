import type { ButtonProps } from 'antd';
import { ActionButton, type Counted } from './actions';
import { http, type Body } from './api';
import { common } from './texts';

interface BulkProps extends ButtonProps {
  action: 'cancel' | 'retry' | 'release' | 'drop';
  filter: Body<'/v1/messages/cancel'>;
  title: string;
  detail: string;
}

/** Acts on every message that fits a filter, once a dry run has counted them. */
export function BulkButton({ action, filter, title, detail, ...button }: BulkProps) {
  const post = async (dryRun: boolean): Promise<Counted> =>
    (await http.POST(`/v1/messages/${action}`, { body: { ...filter, dryRun } })).data!;
  return (
    <ActionButton
      {...button}
      confirm={{ title, detail, count: () => post(true) }}
      run={() => post(false)}
      done={common('done')}
    />
  );
}
