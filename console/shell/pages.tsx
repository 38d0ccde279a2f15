import {
  ApartmentOutlined,
  BarChartOutlined,
  DashboardOutlined,
  InboxOutlined,
  MessageOutlined,
  MobileOutlined,
  NotificationOutlined,
  SettingOutlined,
} from '@ant-design/icons';
import { t } from './texts';

export const PAGES = [
  { path: '/', label: t('overview'), Icon: DashboardOutlined, load: () => import('../pages/overview') },
  { path: '/messages', label: t('messages'), Icon: MessageOutlined, load: () => import('../pages/messages') },
  { path: '/campaigns', label: t('campaigns'), Icon: NotificationOutlined, load: () => import('../pages/campaigns') },
  { path: '/inbox', label: t('inbox'), Icon: InboxOutlined, load: () => import('../pages/inbox') },
  { path: '/pipelines', label: t('pipelines'), Icon: ApartmentOutlined, load: () => import('../pages/pipelines') },
  { path: '/statistics', label: t('statistics'), Icon: BarChartOutlined, load: () => import('../pages/statistics') },
  { path: '/numbers', label: t('numbers'), Icon: MobileOutlined, load: () => import('../pages/numbers') },
  { path: '/settings', label: t('settings'), Icon: SettingOutlined, load: () => import('../pages/settings') },
];
