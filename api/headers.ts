import type { RequestHandler } from 'express';
import helmet, { contentSecurityPolicy, xFrameOptions } from 'helmet';

/** Nothing is loaded from elsewhere. The component library writes its styles into the page. */
const POLICY = {
  defaultSrc: ["'self'"],
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'", 'data:'],
  objectSrc: ["'none'"],
  baseUri: ["'self'"],
  formAction: ["'self'"],
  frameAncestors: ["'none'"],
};

export const securityHeaders: RequestHandler = helmet({
  contentSecurityPolicy: { useDefaults: false, directives: POLICY },
  // The utility's other hosts are not ours to bind to HTTPS.
  strictTransportSecurity: { includeSubDomains: false },
  xFrameOptions: { action: 'deny' },
});

/** Temporal's UI starts from an inline script, which a policy in its own page pins by hash. It frames pages of its own. */
export const temporalPolicy: RequestHandler[] = [
  contentSecurityPolicy({
    useDefaults: false,
    directives: {
      ...POLICY,
      scriptSrc: ["'self'", "'unsafe-inline'"],
      fontSrc: ["'self'", 'data:'],
      frameAncestors: ["'self'"],
    },
  }),
  xFrameOptions({ action: 'sameorigin' }),
];
