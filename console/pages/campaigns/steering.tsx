import { ActionButton, http } from '../../kit';
import { at, hasEnded, waitingIn, type Props } from './shared';
import { t } from './texts';

/** A pause asks nothing: it is how a wrong campaign is stopped at once, and it can be undone. */
export function Steering({ campaign, size }: Props & { size?: 'small' }) {
  const { status, name, byStatus } = campaign;
  if (status === 'draft' || hasEnded(campaign)) return null;
  const steer = (how: 'pause' | 'resume' | 'cancel') => () => http.POST(`/v1/campaigns/{id}/${how}`, at(campaign));
  const count = waitingIn(campaign);
  return (
    <>
      {status === 'paused' ? (
        <ActionButton
          key="resume"
          size={size}
          type="primary"
          run={steer('resume')}
          confirm={{ title: t('resumeTitle'), count }}
        >
          {t('resume')}
        </ActionButton>
      ) : (
        <ActionButton key="pause" size={size} run={steer('pause')}>
          {t('pause')}
        </ActionButton>
      )}
      <ActionButton
        danger
        size={size}
        run={steer('cancel')}
        confirm={{ title: t('cancelTitle', { name }), detail: t('cancelDetail'), count: count + byStatus.sent }}
      >
        {t('cancel')}
      </ActionButton>
    </>
  );
}
