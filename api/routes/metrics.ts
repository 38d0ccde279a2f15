import type { Route } from '../route';

export const metricRoutes: Route[] = [];
