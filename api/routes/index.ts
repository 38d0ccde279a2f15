import { z } from 'zod';
import { openApiDocument } from '../openapi';
import { route, type Route } from '../route';
import { alertRoutes } from './alerts';
import { archiveRoutes } from './archives';
import { auditRoutes } from './audit';
import { campaignRoutes } from './campaigns';
import { channelTestRoute } from './channel-test';
import { clientRoutes } from './clients';
import { demoTextRoute } from './demo-text';
import { feedRoute } from './events';
import { inboundRoutes } from './inbound';
import { keyRoutes } from './keys';
import { liveRoute } from './live';
import { messageRoutes } from './messages';
import { metricRoutes } from './metrics';
import { numberRoutes } from './numbers';
import { recipientRoutes } from './recipients';
import { pipelineRoutes } from './pipelines';
import { runRoutes } from './runs';
import { referenceRoutes } from './reference';
import { restoreRoutes } from './restore';
import { searchRoutes } from './search';
import { sessionRoutes } from './sessions';
import { settingRoutes } from './settings';
import { soapRoutes } from './soap';
import { statsRoutes } from './stats';
import { subscriptionRoutes } from './subscriptions';
import { systemRoutes } from './system';
import { templateRoutes } from './templates';
import { userRoutes } from './users';
import { webhookRoutes } from './webhooks';

export const routes: Route[] = [
  // Ahead of /v1/messages/{id}, which would take their last word for an id.
  ...searchRoutes,
  ...messageRoutes,
  ...templateRoutes,
  ...campaignRoutes,
  ...recipientRoutes,
  ...pipelineRoutes,
  ...runRoutes,
  ...numberRoutes,
  ...inboundRoutes,
  demoTextRoute,
  ...subscriptionRoutes,
  ...statsRoutes,
  liveRoute,
  ...alertRoutes,
  ...restoreRoutes,
  ...auditRoutes,
  ...archiveRoutes,
  ...metricRoutes,
  ...settingRoutes,
  channelTestRoute,
  ...keyRoutes,
  ...userRoutes,
  ...sessionRoutes,
  ...clientRoutes,
  ...webhookRoutes,
  feedRoute,
  ...soapRoutes,
  ...referenceRoutes,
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
