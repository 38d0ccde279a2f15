/** Each page's code, by the first part of its address. */
export const PAGE_CODE = {
  '/': () => import('../pages/overview'),
  '/messages': () => import('../pages/messages'),
  '/campaigns': () => import('../pages/campaigns'),
  '/inbox': () => import('../pages/inbox'),
  '/pipelines': () => import('../pages/pipelines'),
  '/statistics': () => import('../pages/statistics'),
  '/numbers': () => import('../pages/numbers'),
  '/settings': () => import('../pages/settings'),
};
