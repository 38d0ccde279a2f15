import { QueryClientProvider } from '@tanstack/react-query';
import { App, ConfigProvider } from 'antd';
import 'antd/dist/antd.css';
import enUS from 'antd/es/locale/en_US';
import zhCN from 'antd/es/locale/zh_CN';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter } from 'react-router';
import { RouterProvider } from 'react-router/dom';
import { queryClient } from './kit/api';
import { language } from './kit/texts';
import { theme } from './kit/theme';
import { Broken, NotFound } from './shell/dead-ends';
import { Gate } from './shell/gate';
import { PAGES } from './shell/pages';
import './shell/style.css';
import './kit/style.css';
import './kit/figures.css';

const pages = PAGES.map(({ path, load }) => ({
  path: path === '/' ? path : `${path}/*`,
  lazy: async () => ({ Component: (await load()).default }),
  errorElement: <Broken />,
}));

const router = createBrowserRouter([
  {
    element: <Gate />,
    errorElement: <Broken />,
    hydrateFallbackElement: <></>,
    children: [...pages, { path: '*', element: <NotFound /> }],
  },
]);

document.documentElement.lang = language;
createRoot(document.getElementById('root')!).render(
  <ConfigProvider theme={theme} locale={language === 'en' ? enUS : zhCN} button={{ autoInsertSpace: false }}>
    <App>
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={router} />
      </QueryClientProvider>
    </App>
  </ConfigProvider>,
);
