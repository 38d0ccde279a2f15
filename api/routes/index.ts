import { z } from 'zod';
import { openApiDocument } from '../openapi';
import { route, type Route } from '../route';
import { alertRoutes } from './alerts';
import { inboundRoutes } from './inbound';
import { messageRoutes } from './messages';
import { settingRoutes } from './settings';
import { statsRoutes } from './stats';
import { systemRoutes } from './system';

export const routes: Route[] = [
  ...messageRoutes,
  ...inboundRoutes,
  ...statsRoutes,
  ...alertRoutes,
  ...settingRoutes,
  ...systemRoutes,
  route({
    method: 'GET',
    path: '/openapi.json',
    summary: 'This document',
    open: true,
    reply: z.unknown(),
    handle: () => openApiDocument(routes),
  }),
];
