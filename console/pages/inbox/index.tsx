import { Page, PathTabs } from '../../kit';
import { Consents } from './consents';
import { Conversations } from './conversations';
import { Keywords } from './keywords';
import { OptOuts } from './opt-outs';
import './style.css';
import { Subscriptions } from './subscriptions';
import { t } from './texts';

const TABS = [
  { key: 'conversations', label: t('conversations'), children: <Conversations /> },
  { key: 'keywords', label: t('keywords'), children: <Keywords /> },
  { key: 'subscriptions', label: t('subscriptions'), children: <Subscriptions /> },
  { key: 'opt-outs', label: t('optOuts'), children: <OptOuts /> },
  { key: 'consents', label: t('consents'), children: <Consents /> },
];

export default function Inbox() {
  return (
    <Page title={t('title')}>
      <PathTabs base="/inbox" label={t('title')} tabs={TABS} />
    </Page>
  );
}
