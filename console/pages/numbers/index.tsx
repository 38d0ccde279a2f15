import { useSearchParams } from 'react-router';
import { Page, PathTabs, SearchFilter } from '../../kit';
import { Barred, Blocked, Failing, Ported } from './lists';
import { NumberPanel } from './panel';
import { Prefixes } from './prefixes';
import './style.css';
import { t } from './texts';

const TABS = [
  { key: 'failing', label: t('failing'), children: <Failing /> },
  { key: 'barred', label: t('barred'), children: <Barred /> },
  { key: 'blocked', label: t('blocked'), children: <Blocked /> },
  { key: 'ported', label: t('ported'), children: <Ported /> },
  { key: 'prefixes', label: t('prefixes'), children: <Prefixes /> },
];

export default function Numbers() {
  const [params, setParams] = useSearchParams();
  const number = params.get('number');
  // The list behind the panel stays on its page.
  const close = () => setParams([...params].filter(([name]) => name !== 'number'));
  return (
    <Page title={t('title')} actions={<SearchFilter name="number" label={t('lookUp')} width={240} />}>
      <PathTabs base="/numbers" label={t('title')} tabs={TABS} />
      {number && <NumberPanel key={number} number={number} close={close} />}
    </Page>
  );
}
