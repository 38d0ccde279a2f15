import { Page } from '../../kit';
import { Alerts } from './alerts';
import { Channels } from './channels';
import { EmergencyStop, Holds } from './holds';
import { Running } from './running';
import { t } from './texts';
import { DeliveryChart, Figures, LiveChart } from './traffic';
import './style.css';

export default function Overview() {
  return (
    <Page title={t('title')} actions={<EmergencyStop />}>
      <Holds />
      <Figures />
      <div className="columns">
        <LiveChart />
        <DeliveryChart />
      </div>
      <div className="lopsided">
        <Channels />
        <div className="stack">
          <Alerts />
          <Running />
        </div>
      </div>
    </Page>
  );
}
