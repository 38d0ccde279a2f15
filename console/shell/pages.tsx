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
import { PAGE_CODE } from './page-code';
import { t } from './texts';

const MENU = [
  { path: '/', label: t('overview'), Icon: DashboardOutlined },
  { path: '/messages', label: t('messages'), Icon: MessageOutlined },
  { path: '/campaigns', label: t('campaigns'), Icon: NotificationOutlined },
  { path: '/inbox', label: t('inbox'), Icon: InboxOutlined },
  { path: '/pipelines', label: t('pipelines'), Icon: ApartmentOutlined },
  { path: '/statistics', label: t('statistics'), Icon: BarChartOutlined },
  { path: '/numbers', label: t('numbers'), Icon: MobileOutlined },
  { path: '/settings', label: t('settings'), Icon: SettingOutlined },
] as const;

export const PAGES = MENU.map((page) => ({ ...page, load: PAGE_CODE[page.path] }));
